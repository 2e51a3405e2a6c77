import type { Page } from "@playwright/test";
import { expect } from "./fixtures";
import {
  button,
  cells,
  field,
  link,
  node,
  openTable,
  rowsOf,
  runSql,
  submit,
  tab,
  visit,
} from "./steps";
import type { Warehouse } from "./warehouse";

type Stop = (name: string) => Promise<void>;

async function tables(page: Page, stop: Stop) {
  await stop("data-map");
  await button(page, "New table").click();
  await stop("new-table");
  await page.keyboard.press("Escape");
  await link(page, "dwd.sales").click();
  await stop("table");
  await tab(page, "Preview").click();
  await stop("table-preview");
  await tab(page, "Checks").click();
  await stop("table-checks");
  await tab(page, "DDL").click();
  await stop("table-ddl");
  await link(page, "Show lineage").click();
  await stop("lineage");
  await field(page, "Columns").check();
  await button(page, "amount").click();
  await stop("lineage-columns");
  await openTable(page, "till");
  await tab(page, "Statistics").click();
  await stop("table-statistics");
}

async function queries(page: Page, stop: Stop) {
  await visit(page, "SQL");
  await runSql(page, "SELECT city, revenu\nFROM dwm.city_days", "Failed");
  await stop("sql-error");
  await runSql(
    page,
    "-- What each product has earned\nSELECT product, SUM(quantity) AS pieces, SUM(amount) AS revenue\nFROM dwd.sales\nWHERE day >= '2024-03-01'\nGROUP BY product\nORDER BY revenue DESC;",
  );
  await expect(cells(page).first()).not.toBeEmpty();
  await stop("sql");
  await field(page, "Chart").check();
  await stop("sql-chart");
  for (const kind of ["Bar", "Pie"]) {
    await field(page, kind).check();
    await button(page, "Save chart").click();
    await submit(page, "Save");
  }
  await button(page, "Explain").click();
  await stop("sql-plan");
  await visit(page, "Dashboards");
  await stop("dashboard");
}

async function operations(page: Page, shop: Warehouse, stop: Stop) {
  await visit(page, "Import");
  await stop("import");
  const prices = "sku;day;price\n007;29.02.2024;1,50\n012;01.03.2024;12,00\n";
  await page.locator("input[type=file]").setInputFiles(shop.write("prices.csv", prices));
  await expect(rowsOf(page, "Columns")).toHaveCount(3);
  await stop("import-columns");

  await visit(page, "Activity");
  await stop("activity");
  await rowsOf(page, "Requests").filter({ hasText: "Failed" }).getByRole("button").first().click();
  await stop("activity-request");

  await visit(page, "Jobs");
  await stop("jobs");
  await link(page, "shop").click();
  await stop("project");
  await tab(page, "By date").click();
  await button(page, "dwd/sales, 2024-03-02: Succeeded").click();
  await stop("project-dates");
  await button(page, "Edit").click();
  await stop("project-files");
  await tab(page, "Schedules").click();
  await stop("project-schedules");

  await visit(page, "Packages");
  await stop("packages");
  await link(page, "Returns.dtsx").first().click();
  await stop("package");
  await node(page, "Load returns").dblclick();
  await stop("package-flow");
  await tab(page, "Messages").click();
  await stop("package-messages");

  await visit(page, "Packages");
  await link(page, "Returns.dtsx").last().click();
  await tab(page, "Data flow").click();
  await stop("package-rows");

  await visit(page, "Administration");
  await stop("logins");
  await tab(page, "Roles").click();
  await stop("roles");
  for (const name of ["Users", "Firewall", "Databases"]) {
    await tab(page, name).click();
    await stop(name.toLowerCase());
  }
}

/** Goes through all pages of the shop, and calls `look` when each has loaded. */
export async function tour(page: Page, shop: Warehouse, look: Stop) {
  async function stop(name: string) {
    await expect(page.locator(".loading, .spins")).toHaveCount(0);
    await look(name);
  }
  await tables(page, stop);
  await queries(page, stop);
  await operations(page, shop, stop);
}
