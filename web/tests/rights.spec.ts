import { expect, test } from "./support/fixtures";
import {
  ask,
  button,
  field,
  heading,
  link,
  rowsOf,
  runSql,
  signIn,
  tab,
  visit,
} from "./support/steps";

test("a login without rights sees none of another's tables, requests or logs", async ({
  page,
  shop,
}) => {
  await signIn(page, shop);
  await visit(page, "SQL");
  await runSql(page, "SELECT 'confidential' AS word");
  const idAt = async (path: string) =>
    /"id":\s*(\d+)/.exec((await ask(page, path)).text)?.[1] ?? "";
  const table = await idAt("/tables?q=top_cities");
  const request = await idAt("/requests?q=confidential");
  const packageRun = await idAt("/package-runs");
  const taskRun = await idAt("/projects/shop/runs?task=dwd/sales&date=2024-03-01");
  const secrets = [
    `/tables/${table}`,
    `/tables/${table}/preview`,
    `/tables/${table}/storage`,
    `/lineage?table=${table}`,
    `/requests/${request}`,
    `/requests/${request}/rejects`,
    `/package-runs/${packageRun}`,
    "/projects/shop",
    "/projects/shop/grid",
    "/projects/shop/file?path=dwd/sales.sql",
    `/projects/shop/runs/${taskRun}`,
    "/jobs/shop/runs",
  ];
  for (const path of secrets) expect((await ask(page, path)).status, path).toBe(200);
  await button(page, "Sign out").click();
  await expect(heading(page, "Sign in to Kontor")).toBeVisible();
  await signIn(page, shop, "visitor");

  await test.step("through the API", async () => {
    for (const path of secrets) expect([403, 404], path).toContain((await ask(page, path)).status);
    const lists = ["/tables", "/lineage", "/completion?database=kontor", "/requests", "/jobs"];
    for (const path of [...lists, "/projects", "/package-runs", "/charts"]) {
      const { status, text } = await ask(page, path);
      expect(status, path).toBe(200);
      expect(text, path).not.toMatch(/top_cities|confidential|shop|Returns/);
    }
  });

  await test.step("on the pages", async () => {
    const nothing = {
      "Data map": "No tables yet",
      Lineage: "No lineage yet",
      Jobs: "No jobs yet",
      Packages: "No package has run yet",
    };
    for (const [destination, title] of Object.entries(nothing)) {
      await visit(page, destination);
      await expect(heading(page, title)).toBeVisible();
    }
    await visit(page, "SQL");
    await expect(field(page, "SQL editor")).not.toContainText("confidential");
    await runSql(page, "SELECT * FROM ods.stores", "Failed");
    await visit(page, "Activity");
    await expect(rowsOf(page, "Requests").getByText("ods.stores").first()).toBeVisible();
    await expect(rowsOf(page, "Requests").filter({ hasNotText: "visitor" })).toHaveCount(0);
    await visit(page, "Administration");
    await tab(page, "Firewall").click();
    await expect(page.getByRole("alert").or(heading(page, "No rules"))).toBeVisible();

    const pages = [`/tables/${table}`, `/activity?request=${request}`, `/packages/${packageRun}`];
    for (const address of [...pages, "/jobs/project?name=shop"]) {
      await page.goto(shop.url + address);
      await expect(heading(page, "This could not be shown")).toBeVisible();
      await expect(page.getByRole("main")).not.toContainText(/top_cities|confidential|Returns|dwd/);
    }
  });

  await test.step("a grant shows that table, and still not its neighbours", async () => {
    shop.run("GRANT SELECT ON dwd.sales TO visitor");
    await visit(page, "Data map");
    await expect(rowsOf(page, "Tables").getByRole("link")).toHaveText(["dwd.sales"]);
    await link(page, "dwd.sales").click();
    await expect(page.getByText("Owner")).toBeVisible();
    await expect(page.getByText("Last written by")).toBeHidden();
    await link(page, "Show lineage").click();
    await expect(heading(page, "Nothing is linked to it")).toBeVisible();
    shop.run("REVOKE SELECT ON dwd.sales FROM visitor");
  });
});
