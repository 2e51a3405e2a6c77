import { Plus, Trash2, UsersRound } from "lucide-react";
import { useState } from "react";
import {
  changeMembers,
  changeRoles,
  useLogins,
  useRoles,
  type Role,
} from "../../api/administration";
import { DatabaseSelect } from "../../catalog/selects";
import { Confirmed, Opener } from "../../design/Action";
import { changeAddress, useAddress } from "../../design/address";
import { FormDialog } from "../../design/Dialog";
import { Checkbox, TextField } from "../../design/fields";
import { Empty, Loaded } from "../../design/states";
import { actionsColumn, Table } from "../../design/Table";

interface DialogProps {
  /** "" for the server. */
  database: string;
  onClose: () => void;
}

function NewRoleDialog({ database, onClose }: DialogProps) {
  const [name, setName] = useState("");
  return (
    <FormDialog
      title={database ? `New role in ${database}` : "New server role"}
      action="Create"
      submit={() => changeRoles("POST", database, name)}
      onClose={onClose}
    >
      <TextField label="Name" required value={name} onChange={setName} />
    </FormDialog>
  );
}

function MembersDialog({ database, role, onClose }: DialogProps & { role: Role }) {
  const { logins = [] } = useLogins().data ?? {};
  const { users = [], roles = [] } = useRoles(database).data ?? {};
  // Only what was clicked is sent, so that what someone else changes meanwhile stays.
  const [wishes, setWishes] = useState(new Map<string, boolean>());
  const isMember = (name: string) => role.members.includes(name);
  const ownRoles = roles.filter(({ fixed, name }) => !fixed && name !== role.name);
  const names = [...(database ? users : logins), ...ownRoles].map(({ name }) => name);

  async function submit() {
    for (const [member, wanted] of wishes) {
      if (wanted === isMember(member)) continue;
      await changeMembers(wanted ? "POST" : "DELETE", database, role.name, member);
    }
  }

  return (
    <FormDialog title={`Members of ${role.name}`} action="Save" {...{ submit, onClose }}>
      {[...new Set([...names, ...role.members])].map((name) => (
        <Checkbox
          key={name}
          label={name}
          checked={wishes.get(name) ?? isMember(name)}
          onChange={(on) => setWishes(new Map(wishes).set(name, on))}
        />
      ))}
    </FormDialog>
  );
}

export function Roles() {
  const database = useAddress()("database");

  const actionsOf = (role: Role) => (
    <>
      {!role.fixed && (
        <Confirmed
          compact
          icon={Trash2}
          label={`Drop ${role.name}`}
          verb="Drop"
          run={() => changeRoles("DELETE", database, role.name)}
        >
          The role and its rights are dropped. It must have no members.
        </Confirmed>
      )}
      {role.name !== "public" && (
        <Opener
          compact
          icon={UsersRound}
          label={`Change the members of ${role.name}`}
          dialog={(close) => <MembersDialog {...{ database, role }} onClose={close} />}
        />
      )}
    </>
  );

  return (
    <>
      <div className="bar controls">
        <DatabaseSelect
          bare
          none="The server"
          value={database}
          onChange={(to) => changeAddress({ database: to })}
        />
        <p className="grow muted">A role's members have all of its rights.</p>
        <Opener
          icon={Plus}
          label="New role"
          dialog={(close) => <NewRoleDialog database={database} onClose={close} />}
        />
      </div>
      <Loaded query={useRoles(database)}>
        {({ roles }) => (
          <Table
            label="Roles"
            rows={roles}
            keyOf={({ name }) => name}
            empty={<Empty icon={UsersRound} title="No roles that you may see" />}
            columns={[
              { title: "Role", width: "28%", look: "strong", cell: ({ name }) => name },
              {
                title: "Kind",
                width: 100,
                look: "muted",
                cell: (r) => (r.fixed ? "Fixed" : "Own"),
              },
              { title: "Members", look: "wraps", cell: ({ members }) => members.join(", ") },
              actionsColumn(92, actionsOf),
            ]}
          />
        )}
      </Loaded>
    </>
  );
}
