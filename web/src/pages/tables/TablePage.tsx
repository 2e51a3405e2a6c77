import { SquareTerminal, Workflow } from "lucide-react";
import { Link, useParams } from "wouter";
import { useStorage, useTable, type TableDetails } from "../../api/tables";
import { kindName, LayerBadge } from "../../catalog/labels";
import { changeAddress, oneOf, useAddress } from "../../design/address";
import { Button, LinkButton } from "../../design/Button";
import { Facts, Page } from "../../design/Page";
import { Loaded } from "../../design/states";
import { Badge, StatusBadge } from "../../design/Status";
import { Tabs } from "../../design/Tabs";
import { lineageLink, projectLink } from "../../shell/links";
import { bytes, count, moment, sentence } from "../../text/format";
import { dotted, firstRowsQuery } from "../../text/names";
import { useOpenInEditor } from "../sql/useWorkbench";
import "./tables.css";
import { Checks, Columns, Definition, Partitions, Preview, Statistics } from "./tableViews";

const parent = { title: "Data map", href: "/tables" };
const views = {
  columns: Columns,
  preview: Preview,
  partitions: Partitions,
  statistics: Statistics,
  checks: Checks,
  ddl: Definition,
};
const viewNames = ["columns", "preview", "partitions", "statistics", "checks", "ddl"] as const;

function Overview({ table }: { table: TableDetails }) {
  const storage = useStorage(table.id);
  const { lastWrite: run } = table;
  const measured = (value: number | null | undefined, text: (value: number) => string) => {
    if (storage.error) return <span title={storage.error.message}>Unknown</span>;
    return value === undefined ? "…" : value !== null && text(value);
  };
  return (
    <div className="card stack padded">
      {table.comment && <p className="prose">{table.comment}</p>}
      <Facts
        across
        of={{
          Database: table.database,
          Rows: measured(storage.data?.rows, count),
          Size: measured(storage.data?.bytes, bytes),
          Distribution: table.distribution,
          "Partitioned by": table.partitionedBy.join(", "),
          Owner: table.owner,
          Changed: moment(table.modified),
          "Last written by": run && (
            <span className="row">
              <Link href={projectLink(run.project, { task: run.task, date: run.date })}>
                {run.task}
              </Link>
              <span className="muted">for {run.date}</span>
              <StatusBadge status={run.status} />
            </span>
          ),
          Location: table.location,
        }}
      />
    </div>
  );
}

function Details({ table }: { table: TableDetails }) {
  const openInEditor = useOpenInEditor();
  const view = oneOf(useAddress()("view"), viewNames);
  const View = views[view];
  const counts: Partial<Record<typeof view, number>> = {
    columns: table.columns.length,
    statistics: table.statistics.length || undefined,
    checks: table.checks.length || undefined,
  };

  function query() {
    const { database, ddlDialect: dialect } = table;
    openInEditor({ title: table.name, text: firstRowsQuery(table, dialect), dialect, database });
  }

  return (
    <Page
      title={dotted(table)}
      parent={parent}
      detail={
        <>
          <Badge>{kindName(table.kind)}</Badge>
          <LayerBadge layer={table.layer} />
        </>
      }
      actions={
        <>
          <LinkButton href={lineageLink(table.id)} icon={Workflow}>
            Show lineage
          </LinkButton>
          <Button look="primary" icon={SquareTerminal} onClick={query}>
            Query
          </Button>
        </>
      }
    >
      <Overview table={table} />
      <div className="card fill">
        <Tabs
          label="About the table"
          tabs={viewNames.map((id) => ({
            id,
            label: id === "ddl" ? "DDL" : sentence(id),
            count: counts[id],
          }))}
          value={view}
          onChange={(id) => changeAddress({ view: id })}
        >
          <View table={table} />
        </Tabs>
      </div>
    </Page>
  );
}

export default function TablePage() {
  const { id = "" } = useParams();
  const table = useTable(id);
  if (table.data && !table.error) return <Details table={table.data} />;
  return (
    <Page title="Table" parent={parent}>
      <Loaded query={table}>{() => null}</Loaded>
    </Page>
  );
}
