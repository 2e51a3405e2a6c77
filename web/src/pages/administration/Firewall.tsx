import { Pencil, Plus, Shield, Trash2 } from "lucide-react";
import { useState } from "react";
import {
  deleteFirewallRule,
  saveFirewallRule,
  useFirewall,
  type FirewallRule,
} from "../../api/administration";
import { Confirmed, Opener } from "../../design/Action";
import { FormDialog } from "../../design/Dialog";
import { TextField } from "../../design/fields";
import { Empty, Loaded } from "../../design/states";
import { actionsColumn, Table } from "../../design/Table";

function RuleDialog({ rule, onClose }: { rule?: FirewallRule; onClose: () => void }) {
  const taken = useFirewall().data?.rules.map(({ name }) => name.toLowerCase());
  const [draft, setDraft] = useState(rule ?? { name: "", first: "", last: "" });
  const bound = (key: keyof FirewallRule) => ({
    value: draft[key],
    onChange: (value: string) => setDraft({ ...draft, [key]: value }),
  });

  async function submit() {
    if (!rule && taken?.includes(draft.name.toLowerCase())) {
      throw new Error(`There is already a rule ${draft.name}.`);
    }
    await saveFirewallRule({ ...draft, last: draft.last || draft.first });
  }

  return (
    <FormDialog
      title={rule ? `Rule ${rule.name}` : "New rule"}
      action="Save"
      {...{ submit, onClose }}
    >
      {!rule && <TextField label="Name" required {...bound("name")} />}
      <div className="fields">
        <TextField label="First address" required {...bound("first")} />
        <TextField label="Last address" placeholder={draft.first} {...bound("last")} />
      </div>
    </FormDialog>
  );
}

const actionsOf = (rule: FirewallRule) => (
  <>
    <Opener
      compact
      icon={Pencil}
      label={`Change ${rule.name}`}
      dialog={(close) => <RuleDialog rule={rule} onClose={close} />}
    />
    <Confirmed
      compact
      icon={Trash2}
      label={`Delete ${rule.name}`}
      verb="Delete"
      run={() => deleteFirewallRule(rule.name)}
    >
      Machines from {rule.first} to {rule.last} are shut out, unless another rule covers them.
    </Confirmed>
  </>
);

export function Firewall() {
  return (
    <Loaded query={useFirewall()}>
      {({ rules, address }) => (
        <>
          <div className="bar">
            <p className="grow muted">
              Other machines need a rule. Your address is <code>{address}</code>.
            </p>
            <Opener
              icon={Plus}
              label="New rule"
              dialog={(close) => <RuleDialog onClose={close} />}
            />
          </div>
          <Table
            label="Firewall rules"
            rows={rules}
            keyOf={({ name }) => name}
            empty={
              <Empty icon={Shield} title="No rules">
                Only the server's own machine can connect.
              </Empty>
            }
            columns={[
              { title: "Rule", look: "strong", cell: ({ name }) => name },
              { title: "First address", look: "mono", cell: ({ first }) => first },
              { title: "Last address", look: "mono", cell: ({ last }) => last },
              actionsColumn(92, actionsOf),
            ]}
          />
        </>
      )}
    </Loaded>
  );
}
