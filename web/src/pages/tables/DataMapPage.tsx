import { Cable, Database, Plus, SearchX, Upload } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { useDatabases, useTableSearch, type Facet, type Found, type Kind } from "../../api/tables";
import { KindIcon, kindName, LayerBadge, LayerSwatch, TableName } from "../../catalog/labels";
import { Opener } from "../../design/Action";
import { changeAddress, useAddress, wholeNumber } from "../../design/address";
import { AddressSearch } from "../../design/AddressSearch";
import { LinkButton } from "../../design/Button";
import { Page } from "../../design/Page";
import { Pager } from "../../design/Pager";
import { Empty, Loaded } from "../../design/states";
import { Table } from "../../design/Table";
import { tableLink } from "../../shell/links";
import { count } from "../../text/format";
import { NewForeignTableDialog } from "./NewForeignTableDialog";
import { NewTableDialog } from "./NewTableDialog";
import "./tables.css";

const pageSize = 50;

interface FacetGroupProps {
  title: string;
  parameter: string;
  facets: Facet[];
  icon: (name: string) => ReactNode;
  text?: (name: string) => string;
}

function FacetGroup({ title, parameter, facets, icon, text }: FacetGroupProps) {
  const chosen = useAddress()(parameter);
  const shown = facets.filter(({ name }) => name);
  if (chosen && !shown.some(({ name }) => name === chosen)) shown.push({ name: chosen, count: 0 });
  if (shown.length === 0) return null;
  return (
    <div className="facet" role="group" aria-label={title}>
      <h2>{title}</h2>
      {shown.map(({ name, count: tables }) => (
        <button
          key={name}
          type="button"
          className="choice row"
          aria-pressed={name === chosen}
          onClick={() => changeAddress({ [parameter]: name === chosen ? "" : name, offset: 0 })}
        >
          <span className="symbol" aria-hidden>
            {icon(name)}
          </span>
          <span className="grow clip">{text?.(name) ?? name}</span>{" "}
          <span className="muted">{count(tables)}</span>
        </button>
      ))}
    </div>
  );
}

function Description({ table: { comment, matchedColumns } }: { table: Found }) {
  return (
    <span className="muted" title={comment}>
      {matchedColumns.slice(0, 3).map((column) => (
        <mark key={column} title="This column matches">
          {column}
        </mark>
      ))}
      {comment}
    </span>
  );
}

function FoundTables({ tables, isFiltered }: { tables: Found[]; isFiltered: boolean }) {
  const [, navigate] = useLocation();
  const empty = isFiltered ? (
    <Empty
      icon={SearchX}
      title="No table matches"
      action={<LinkButton href="/tables">Clear the search</LinkButton>}
    >
      Each word must be in the name or the comment of a table, or of one of its columns.
    </Empty>
  ) : (
    <Empty
      icon={Database}
      title="No tables yet"
      action={
        <LinkButton href="/import" icon={Upload}>
          Import a file
        </LinkButton>
      }
    >
      The tables and views that you have a right on are listed here.
    </Empty>
  );
  return (
    <Table
      label="Tables"
      rows={tables}
      empty={empty}
      onPress={({ id }) => navigate(tableLink(id))}
      columns={[
        {
          title: "Name",
          width: "36%",
          cell: (table) => (
            <div className="row">
              <KindIcon kind={table.kind} />
              <Link href={tableLink(table.id)} className="plain clip">
                <TableName table={table} />
              </Link>
            </div>
          ),
        },
        { title: "Comment", cell: (table) => <Description table={table} /> },
        { title: "Layer", width: 84, cell: ({ layer }) => <LayerBadge layer={layer} /> },
        { title: "Database", width: 100, cell: ({ database }) => database },
        { title: "Columns", width: 80, look: "number", cell: (table) => table.columnCount },
      ]}
    />
  );
}

export default function DataMapPage() {
  const address = useAddress();
  const filter = {
    q: address("q"),
    database: address("database"),
    layer: address("layer"),
    kind: address("kind"),
  };
  const offset = wholeNumber(address("offset"));
  const search = useTableSearch({ ...filter, offset, limit: pageSize });
  const { databases = [], layers = [], kinds = [] } = search.data?.facets ?? {};

  const order = useDatabases().data?.layers ?? [];

  const actions = (
    <>
      <Opener
        icon={Cable}
        label="New foreign table"
        dialog={(close) => <NewForeignTableDialog onClose={close} />}
      />
      <Opener
        icon={Plus}
        look="primary"
        label="New table"
        dialog={(close) => <NewTableDialog onClose={close} />}
      />
    </>
  );

  return (
    <Page title="Data map" actions={actions}>
      <div className="card fill data-map">
        <div className="bar controls">
          <AddressSearch label="Search names, columns and comments" />
        </div>
        <div className="fill side-by-side">
          <div className="facets scrolls">
            <FacetGroup
              title="Database"
              parameter="database"
              facets={databases}
              icon={() => <Database className="muted" />}
            />
            <FacetGroup
              title="Layer"
              parameter="layer"
              facets={layers.toSorted(
                (one, other) => order.indexOf(one.name) - order.indexOf(other.name),
              )}
              icon={(layer) => <LayerSwatch layer={layer} />}
            />
            <FacetGroup
              title="Kind"
              parameter="kind"
              facets={kinds}
              icon={(kind) => <KindIcon kind={kind as Kind} />}
              text={(kind) => kindName(kind as Kind)}
            />
          </div>
          <div className="fill">
            <Loaded query={search}>
              {({ tables, total }) => (
                <>
                  <FoundTables
                    key={offset}
                    tables={tables}
                    isFiltered={Object.values(filter).some(Boolean)}
                  />
                  <Pager
                    noun="table"
                    size={pageSize}
                    {...{ total, offset }}
                    onChange={(to) => changeAddress({ offset: to })}
                  />
                </>
              )}
            </Loaded>
          </div>
        </div>
      </div>
    </Page>
  );
}
