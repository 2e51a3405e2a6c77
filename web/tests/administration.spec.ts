import { expect, test } from "./support/fixtures";
import { button, field, heading, rowsOf, signIn, submit, tab, visit } from "./support/steps";
import { password } from "./support/warehouse";

test("manages logins, roles, resource classes, the firewall and pausing", async ({
  page,
  blank,
}) => {
  blank.run("CREATE DATABASE archive");
  await signIn(page, await blank.serve());
  await visit(page, "Administration");
  const row = (table: string, name: string) =>
    rowsOf(page, table).filter({ has: page.getByRole("cell", { name, exact: true }) });

  await button(page, "New login").click();
  await field(page, "Name").fill("loader");
  await field(page, "Password").fill(password);
  await field(page, "Repeat it").fill("another");
  await button(page, "Create").click();
  await expect(page.getByRole("alert")).toHaveText("The two passwords differ.");
  await field(page, "Repeat it").fill(password);
  await submit(page, "Create");

  await tab(page, "Users").click();
  await button(page, "New user").click();
  await field(page, "Login").selectOption("loader");
  await submit(page, "Create");
  await button(page, "Change the resource class of loader").click();
  await field(page, "Resource class").selectOption("staticrc60");
  await submit(page, "Save");
  await expect(row("Users", "loader")).toContainText("staticrc60");

  await tab(page, "Roles").click();
  await field(page, "Database").selectOption("kontor");
  await button(page, "New role").click();
  await field(page, "Name").fill("analysts");
  await submit(page, "Create");
  await button(page, "Change the members of analysts").click();
  await field(page, "loader").check();
  await submit(page, "Save");
  await expect(row("Roles", "analysts")).toContainText("loader");
  const roles = "SELECT IS_ROLEMEMBER('analysts') AS a, IS_ROLEMEMBER('staticrc60') AS b";
  expect(blank.rows(roles, "--user", "loader")).toEqual([[1, 1]]);

  await tab(page, "Firewall").click();
  await button(page, "New rule").click();
  await field(page, "Name").fill("office/2nd floor");
  await field(page, "First address").fill("192.0.2.1");
  await field(page, "Last address").fill("192.0.2.9");
  await submit(page, "Save");
  const rules = "SELECT name, start_ip_address, end_ip_address FROM sys.firewall_rules";
  expect(blank.rows(rules)).toEqual([["office/2nd floor", "192.0.2.1", "192.0.2.9"]]);
  await button(page, "Delete office/2nd floor").click();
  await submit(page, "Delete");
  await expect(heading(page, "No rules")).toBeVisible();

  await tab(page, "Databases").click();
  await button(page, "Pause archive").click();
  await submit(page, "Pause");
  await expect(row("Databases", "archive")).toContainText("Paused");
  expect(blank.fail("sql", "SELECT 1", "-d", "archive")).toContain("archive");
  await button(page, "Resume archive").click();
  await expect(row("Databases", "archive")).toContainText("Online");

  await tab(page, "Logins").click();
  await button(page, "Disable loader").click();
  await submit(page, "Disable");
  await expect(row("Logins", "loader")).toContainText("Disabled");

  await button(page, "Change your password").click();
  await field(page, "Old password").fill(password);
  await field(page, "Password").fill("A new one 2!");
  await field(page, "Repeat it").fill("A new one 2!");
  await submit(page, "Change");
  await expect(page.getByText("Your sign-in has ended.")).toBeVisible();
  await field(page, "Login").fill("sa");
  await field(page, "Password").fill("A new one 2!");
  await button(page, "Sign in").click();
  await expect(heading(page, "Administration")).toBeVisible();
});
