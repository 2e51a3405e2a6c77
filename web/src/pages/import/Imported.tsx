import { SquareTerminal, Table2 } from "lucide-react";
import { useTableSearch } from "../../api/tables";
import type { Load } from "../../api/tabs";
import type { Import } from "../../api/uploads";
import { Button, LinkButton } from "../../design/Button";
import { Notice } from "../../design/states";
import { tableLink } from "../../shell/links";
import { counted } from "../../text/format";
import { dotted, firstRowsQuery } from "../../text/names";
import { Rejects } from "../activity/Rejects";
import { useOpenInEditor } from "../sql/useWorkbench";

export function Imported({ settings, load }: { settings: Import; load: Load | null }) {
  const { database, schema, table: name } = settings;
  const rowsRejected = load?.rowsRejected ?? 0;
  const openInEditor = useOpenInEditor();
  const table = useTableSearch({ q: name, database, limit: 100 }).data?.tables.find(
    (found) => found.name === name && found.schema === schema,
  );
  const text = firstRowsQuery({ schema, name }, "tsql");

  return (
    <>
      <div className="card stack padded">
        <Notice tone={rowsRejected > 0 ? "warn" : "good"}>
          Loaded {load ? counted(load.rowsLoaded, "row") : "the file"} into{" "}
          {dotted({ schema, name })}
          {rowsRejected > 0 && `, and rejected ${counted(rowsRejected, "row")}`}.
        </Notice>
        <div className="row">
          <Button
            look="primary"
            icon={SquareTerminal}
            onClick={() => openInEditor({ title: name, text, dialect: "tsql", database })}
          >
            Query
          </Button>
          {table && (
            <LinkButton href={tableLink(table.id)} icon={Table2}>
              Open table
            </LinkButton>
          )}
        </div>
      </div>
      {load && rowsRejected > 0 && (
        <div className="card fill">
          <h2 className="bar">Rejected rows</h2>
          <Rejects request={load.request} />
        </div>
      )}
    </>
  );
}
