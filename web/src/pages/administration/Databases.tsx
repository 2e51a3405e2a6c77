import { Pause, Play } from "lucide-react";
import { setPaused } from "../../api/administration";
import { useDatabases, type Database } from "../../api/tables";
import { Action, Confirmed } from "../../design/Action";
import { Loaded } from "../../design/states";
import { StatusBadge } from "../../design/Status";
import { actionsColumn, Table } from "../../design/Table";

function actionOf({ name, paused, system }: Database) {
  if (system) return null;
  const toggle = () => setPaused(name, !paused);
  if (paused) return <Action compact icon={Play} label={`Resume ${name}`} run={toggle} />;
  return (
    <Confirmed compact icon={Pause} label={`Pause ${name}`} verb="Pause" run={toggle}>
      Its sessions are ended and their transactions rolled back. No one can use it until it is
      resumed.
    </Confirmed>
  );
}

export function Databases() {
  return (
    <>
      <p className="bar muted">
        A paused database keeps its data, and takes no sessions. The built-in ones cannot be paused.
      </p>
      <Loaded query={useDatabases()}>
        {({ databases }) => (
          <Table
            label="Databases"
            rows={databases}
            keyOf={({ name }) => name}
            columns={[
              { title: "Database", width: "28%", look: "strong", cell: ({ name }) => name },
              {
                title: "Status",
                width: 130,
                cell: ({ paused }) => <StatusBadge status={paused ? "paused" : "online"} />,
              },
              { title: "Schemas", look: "muted", cell: ({ schemas }) => schemas.join(", ") },
              actionsColumn(64, actionOf),
            ]}
          />
        )}
      </Loaded>
    </>
  );
}
