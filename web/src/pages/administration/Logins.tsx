import { Ban, CircleCheck, KeyRound, Plus, Trash2, UserRound } from "lucide-react";
import { changeLogin, dropLogin, useLogins, type Login } from "../../api/administration";
import { Action, Confirmed, Opener } from "../../design/Action";
import { Empty, Loaded } from "../../design/states";
import { StatusBadge } from "../../design/Status";
import { actionsColumn, Table } from "../../design/Table";
import { moment } from "../../text/format";
import { PasswordDialog } from "./PasswordDialog";

function LoginActions({ login: { name, disabled } }: { login: Login }) {
  const toggle = () => changeLogin(name, { disabled: !disabled });
  return (
    <>
      <Opener
        compact
        icon={KeyRound}
        label={`Change the password of ${name}`}
        dialog={(close) => <PasswordDialog login={name} onClose={close} />}
      />
      {disabled ? (
        <Action compact icon={CircleCheck} label={`Enable ${name}`} run={toggle} />
      ) : (
        <Confirmed compact icon={Ban} label={`Disable ${name}`} verb="Disable" run={toggle}>
          It is signed out of the console, and cannot sign in until it is enabled.
        </Confirmed>
      )}
      <Confirmed
        compact
        icon={Trash2}
        label={`Drop ${name}`}
        verb="Drop"
        run={() => dropLogin(name)}
      >
        Its users stay in their databases, without a login.
      </Confirmed>
    </>
  );
}

export function Logins() {
  return (
    <>
      <div className="bar">
        <p className="grow muted">A login signs in to the console and over TDS and PostgreSQL.</p>
        <Opener
          icon={Plus}
          label="New login"
          dialog={(close) => <PasswordDialog onClose={close} />}
        />
      </div>
      <Loaded query={useLogins()}>
        {({ logins }) => (
          <Table
            label="Logins"
            rows={logins}
            keyOf={({ name }) => name}
            empty={<Empty icon={UserRound} title="No logins that you may see" />}
            columns={[
              { title: "Login", look: "strong", cell: ({ name }) => name },
              {
                title: "Status",
                width: 130,
                cell: ({ disabled }) => <StatusBadge status={disabled ? "disabled" : "enabled"} />,
              },
              { title: "Server roles", cell: ({ roles }) => roles.join(", ") },
              {
                title: "Created",
                width: 170,
                look: "time",
                cell: ({ created }) => moment(created),
              },
              actionsColumn(120, (login: Login) => <LoginActions login={login} />),
            ]}
          />
        )}
      </Loaded>
    </>
  );
}
