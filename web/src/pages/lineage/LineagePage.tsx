import { Columns3, Search, X } from "lucide-react";
import { useLineage, useTable } from "../../api/tables";
import { DatabaseSelect } from "../../catalog/selects";
import { TableFinder } from "../../catalog/TableFinder";
import { Opener } from "../../design/Action";
import { changeAddress, oneOf, useAddress } from "../../design/address";
import { IconButton } from "../../design/Button";
import { Segments, Select } from "../../design/fields";
import { Page } from "../../design/Page";
import { Empty, Loaded } from "../../design/states";
import { Badge } from "../../design/Status";
import { counted } from "../../text/format";
import { dotted } from "../../text/names";
import { follow, LineageGraph } from "./LineageGraph";

const depths = [1, 2, 3, 5].map((depth) => [String(depth), counted(depth, "level")] as const);

export default function LineagePage() {
  const address = useAddress();
  const by = oneOf(address("by"), ["table", "column"]);
  const table = address("table");
  const scope = {
    table,
    columns: by === "column" && table !== "",
    column: by === "column" ? address("column") : "",
    direction: address("direction"),
    depth: address("depth"),
    database: address("database"),
  };
  const lineage = useLineage(scope);
  const subject = useTable(table).data;
  const setter = (name: string) => (value: string) => changeAddress({ [name]: value });

  const finder = (
    <Opener
      icon={Search}
      label="Follow a table"
      dialog={(close) => <TableFinder onClose={close} onPick={({ id }) => follow(id)} />}
    />
  );

  const tableScope = (
    <>
      {by === "column" && (
        <Select
          bare
          label="Column"
          value={scope.column}
          options={[["", "All columns"], ...(subject?.columns.map(({ name }) => name) ?? [])]}
          onChange={setter("column")}
        />
      )}
      <Select
        bare
        label="Direction"
        value={scope.direction}
        options={[
          ["", "Both directions"],
          ["upstream", "Upstream"],
          ["downstream", "Downstream"],
        ]}
        onChange={setter("direction")}
      />
      <Select
        bare
        label="Depth"
        value={scope.depth}
        options={[["", "All levels"], ...depths]}
        onChange={setter("depth")}
      />
    </>
  );

  return (
    <Page
      title={subject ? dotted(subject) : "Lineage"}
      parent={subject && { title: "Lineage", href: "/lineage" }}
      detail={
        table && <IconButton icon={X} label="Show the whole graph" onClick={() => follow("")} />
      }
      actions={finder}
    >
      <div className="card fill">
        <div className="bar controls">
          <Segments
            label="Lineage by"
            value={by}
            options={[
              ["table", "Tables"],
              ["column", "Columns"],
            ]}
            onChange={setter("by")}
          />
          {table ? (
            tableScope
          ) : (
            <DatabaseSelect
              bare
              none="All databases"
              value={scope.database}
              onChange={setter("database")}
            />
          )}
          <span className="grow" />
          {lineage.data?.truncated && <Badge tone="warn">Too large: a part is left out</Badge>}
          {lineage.data && (
            <span className="muted">{counted(lineage.data.tables.length, "table")}</span>
          )}
        </div>
        {by === "column" && !table ? (
          <Empty icon={Columns3} title="Choose a table" action={finder}>
            Columns are traced from one table, upstream and downstream.
          </Empty>
        ) : (
          <Loaded query={lineage}>
            {(data) => (
              <LineageGraph
                key={JSON.stringify(scope)}
                lineage={data}
                subject={table}
                byColumn={by === "column"}
              />
            )}
          </Loaded>
        )}
      </div>
    </Page>
  );
}
