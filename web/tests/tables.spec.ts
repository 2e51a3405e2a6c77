import { expect, test } from "./support/fixtures";
import {
  button,
  cells,
  field,
  heading,
  link,
  node,
  openTable,
  rowsOf,
  signIn,
  submit,
  tab,
  visit,
} from "./support/steps";

test.beforeEach(({ page, shop }) => signIn(page, shop));

test("searches names and comments, in Chinese too, and by layer", async ({ page }) => {
  const found = rowsOf(page, "Tables").getByRole("link");
  await page.getByRole("searchbox").fill("门店");
  await expect(found).toHaveText(["ods.stores"]);
  await page.getByRole("searchbox").fill("含税");
  await expect(found).toHaveText(["dwd.sales"]);
  await expect(page.locator("mark")).toHaveText(["amount"]);
  await page.getByRole("searchbox").fill("no such thing");
  await link(page, "Clear the search").click();
  await button(field(page, "Layer"), "DWM 2").click();
  await expect(found).toHaveText(["dwm.city_days", "dwm.product_days"]);
  await page.reload();
  await expect(found).toHaveText(["dwm.city_days", "dwm.product_days"]);
});

test("shows a table's columns, partitions, statistics and DDL", async ({ page }) => {
  await page.getByRole("searchbox").fill("receipt");
  await link(page, "ods.sales").click();
  await expect(page.getByText("HASH (id)")).toBeVisible();
  await expect(link(page, "ods/sales")).toBeVisible();
  await expect(rowsOf(page, "Columns")).toHaveCount(5);
  await tab(page, "Partitions").click();
  await expect(rowsOf(page, "Partitions")).toContainText([/428/, /./, /./]);
  await tab(page, "DDL").click();
  await expect(page.getByRole("textbox", { name: "DDL" })).toContainText("CREATE TABLE");

  await openTable(page, "till");
  await tab(page, "Statistics").click();
  await expect(rowsOf(page, "Statistics")).toContainText([/by_quantity.*6,000/]);
});

test("creates a table and a foreign table from forms", async ({ page, shop }) => {
  await button(page, "New table").click();
  await field(page, "Name").fill("ships");
  await field(page.getByRole("dialog"), "Comment").fill("The fleet");
  await field(page, "Name of column 1").fill("id");
  await field(page, "Key: column 1").check();
  await button(page, "Add a column").click();
  await field(page, "Name of column 2").fill("name");
  await field(page, "Type of column 2").fill("no_such_type");
  await field(page, "Distribution").selectOption("Hash");
  await field(page, "Hashed: column 1").check();
  await button(page, "Create").click();
  await expect(page.getByRole("alert")).toContainText("no_such_type");
  await field(page, "Type of column 2").fill("nvarchar(30)");
  await button(page, "Show the SQL").click();
  await expect(page.getByRole("dialog").locator("pre")).toContainText("CREATE TABLE");
  await submit(page, "Create");
  await expect(heading(page, "dbo.ships")).toBeVisible();
  await expect(page.getByText("The fleet")).toBeVisible();
  await expect(page.getByRole("img", { name: "Primary key" })).toHaveCount(1);
  shop.run("INSERT ships VALUES (1, 'Adler')");

  await visit(page, "Data map");
  await button(page, "New foreign table").click();
  await field(page, "Name").fill("far_ships");
  await field(page, "Source table").fill("ships");
  await submit(page, "Create");
  await expect(page.getByText("Foreign table", { exact: true })).toBeVisible();
  await tab(page, "Preview").click();
  await expect(cells(page)).toHaveText(["1", "Adler"]);
});

test("lays lineage out by layer, and traces a column", async ({ page }) => {
  await openTable(page, "top_cities");
  await link(page, "Lineage of revenue").click();
  await expect(page.locator(".column")).toHaveCount(6);
  await expect(page.locator(".lane .strong")).toHaveText(["No layer", "ODS", "DWD", "DWM", "APP"]);
  await expect(button(page, "price")).toBeAttached();

  await field(page, "Tables").check();
  await field(page, "Depth").selectOption("1 level");
  await expect(page.locator(".node .name")).toHaveText(["city_days", "top_cities"]);
  await node(page, "city_days").dblclick();
  await expect(page.locator(".node .name")).toHaveText(["sales", "city_days", "top_cities"]);
  await page.goBack();
  await expect(heading(page, "app.top_cities")).toBeVisible();
});
