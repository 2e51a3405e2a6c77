import { useState } from "react";
import { useMe } from "../../api/session";
import { useDatabases, type NewForeignTable } from "../../api/tables";
import { DatabaseSelect, SchemaSelect } from "../../catalog/selects";
import { Checkbox, Select, TextField } from "../../design/fields";
import { blankColumn, columnOf, ColumnsForm } from "./ColumnsForm";
import { CreateDialog, namingIn } from "./CreateDialog";

// It stands for the warehouse itself. Any other is a folder of files.
const ownServer = "odps_server";

export function NewForeignTableDialog({ onClose }: { onClose: () => void }) {
  const { database } = useMe();
  const [naming, setNaming] = useState(namingIn(database));
  const [server, setServer] = useState(ownServer);
  const [source, setSource] = useState({ database, schema: "dbo", table: "" });
  const [folder, setFolder] = useState("");
  const [takesAll, setTakesAll] = useState(true);
  const [columns, setColumns] = useState([blankColumn("int8")]);
  const servers = useDatabases().data?.databases.find(({ name }) => name === naming.database);

  const isOwn = server === ownServer;
  const table: NewForeignTable = {
    ...naming,
    server,
    sourceDatabase: isOwn ? source.database : undefined,
    sourceSchema: isOwn ? source.schema : folder || undefined,
    sourceTable: source.table,
    columns: takesAll ? undefined : columns.map(columnOf),
  };

  return (
    <CreateDialog title="New foreign table" table={table} onNaming={setNaming} onClose={onClose}>
      <div className="fields">
        <Select
          label="Server"
          value={server}
          onChange={setServer}
          options={[...new Set([ownServer, ...(servers?.foreignServers ?? [])])]}
        />
        {isOwn ? (
          <>
            <DatabaseSelect
              label="Source database"
              value={source.database}
              onChange={(to) => setSource({ ...source, database: to, schema: "dbo" })}
            />
            <SchemaSelect
              label="Source schema"
              database={source.database}
              value={source.schema}
              onChange={(to) => setSource({ ...source, schema: to })}
            />
          </>
        ) : (
          <TextField label="Subfolder" value={folder} onChange={setFolder} />
        )}
        <TextField
          label="Source table"
          required
          value={source.table}
          onChange={(to) => setSource({ ...source, table: to })}
        />
      </div>
      <Checkbox label="Take all columns of the source" checked={takesAll} onChange={setTakesAll} />
      {!takesAll && <ColumnsForm isForeign columns={columns} onChange={setColumns} />}
    </CreateDialog>
  );
}
