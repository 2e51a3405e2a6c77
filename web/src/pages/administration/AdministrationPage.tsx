import { changeAddress, oneOf, useAddress } from "../../design/address";
import { Page } from "../../design/Page";
import { Tabs } from "../../design/Tabs";
import { Databases } from "./Databases";
import { Firewall } from "./Firewall";
import { Logins } from "./Logins";
import { Roles } from "./Roles";
import { Users } from "./Users";

const views = {
  logins: ["Logins", Logins],
  users: ["Users and resource classes", Users],
  roles: ["Roles", Roles],
  firewall: ["Firewall", Firewall],
  databases: ["Databases", Databases],
} as const;
const names = ["logins", "users", "roles", "firewall", "databases"] as const;

export default function AdministrationPage() {
  const view = oneOf(useAddress()("view"), names);
  const [, View] = views[view];
  return (
    <Page title="Administration">
      <div className="card fill">
        <Tabs
          label="Administration"
          tabs={names.map((id) => ({ id, label: views[id][0] }))}
          value={view}
          onChange={(id) => changeAddress({ view: id })}
        >
          <View />
        </Tabs>
      </div>
    </Page>
  );
}
