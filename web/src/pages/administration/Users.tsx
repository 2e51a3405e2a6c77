import { Gauge, Plus, Trash2, UserRound } from "lucide-react";
import { useState } from "react";
import {
  createUser,
  dropUser,
  setResourceClass,
  useLogins,
  useRoles,
  type User,
} from "../../api/administration";
import { useMe } from "../../api/session";
import { DatabaseSelect } from "../../catalog/selects";
import { Confirmed, Opener } from "../../design/Action";
import { changeAddress, useAddress } from "../../design/address";
import { FormDialog } from "../../design/Dialog";
import { Select, TextField } from "../../design/fields";
import { Empty, Loaded } from "../../design/states";
import { actionsColumn, Table } from "../../design/Table";
import { counted } from "../../text/format";

interface DialogProps {
  database: string;
  onClose: () => void;
}

function NewUserDialog({ database, onClose }: DialogProps) {
  const logins = useLogins().data?.logins.map(({ name }) => name) ?? [];
  const [chosen, setLogin] = useState<string>();
  const [name, setName] = useState("");
  const login = chosen ?? logins[0] ?? "";
  return (
    <FormDialog
      title={`New user in ${database}`}
      action="Create"
      submit={() => createUser(database, name || login, login)}
      onClose={onClose}
    >
      <Select label="Login" value={login} options={logins} onChange={setLogin} />
      <TextField label="Name" placeholder={login} value={name} onChange={setName} />
    </FormDialog>
  );
}

function ResourceClassDialog({ database, user, onClose }: DialogProps & { user: User }) {
  const classes = useRoles(database).data?.resourceClasses ?? [];
  const [chosen, setChosen] = useState(user.resourceClass);
  return (
    <FormDialog
      title={`Resource class of ${user.name}`}
      action="Save"
      submit={() => setResourceClass(database, user.name, chosen)}
      onClose={onClose}
    >
      <Select
        label="Resource class"
        hint="Each request of the user takes that many of the server's slots."
        value={chosen}
        options={classes.map(
          ({ name, slots }) => [name, `${name}, ${counted(slots, "slot")}`] as const,
        )}
        onChange={setChosen}
      />
    </FormDialog>
  );
}

export function Users() {
  const me = useMe();
  const database = useAddress()("database") || me.database;

  const actionsOf = (user: User) => (
    <>
      <Opener
        compact
        icon={Gauge}
        label={`Change the resource class of ${user.name}`}
        dialog={(close) => <ResourceClassDialog {...{ database, user }} onClose={close} />}
      />
      <Confirmed
        compact
        icon={Trash2}
        label={`Drop ${user.name}`}
        verb="Drop"
        run={() => dropUser(database, user.name)}
      >
        The user and its rights in {database} are dropped. Its login stays.
      </Confirmed>
    </>
  );

  return (
    <>
      <div className="bar controls">
        <DatabaseSelect bare value={database} onChange={(to) => changeAddress({ database: to })} />
        <p className="grow muted">A user gives a login its rights in one database.</p>
        <Opener
          icon={Plus}
          label="New user"
          dialog={(close) => <NewUserDialog database={database} onClose={close} />}
        />
      </div>
      <Loaded query={useRoles(database)}>
        {({ users }) => (
          <Table
            label="Users"
            rows={users}
            keyOf={({ name }) => name}
            empty={<Empty icon={UserRound} title="No users" />}
            columns={[
              { title: "User", look: "strong", cell: ({ name }) => name },
              { title: "Login", cell: ({ login }) => login },
              { title: "Roles", width: "34%", cell: ({ roles }) => roles.join(", ") },
              { title: "Resource class", width: 140, cell: (user) => user.resourceClass },
              actionsColumn(92, actionsOf),
            ]}
          />
        )}
      </Loaded>
    </>
  );
}
