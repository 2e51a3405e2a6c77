import { readFileSync } from "node:fs";
import { expect, test } from "./support/fixtures";
import {
  button,
  cells,
  field,
  link,
  rowsOf,
  runSql,
  runStatus,
  signIn,
  submit,
  tab,
  visit,
  writeSql,
} from "./support/steps";

test.beforeEach(async ({ page, shop }) => {
  await signIn(page, shop);
  await visit(page, "SQL");
});

test("each tab has its own dialect, session and text", async ({ page }) => {
  await runSql(page, "SELECT 7 / 2 AS half INTO #kept");
  await button(page, "New tab").click();
  await expect(field(page, "SQL editor")).toBeFocused();
  await field(page, "Dialect").selectOption("Spark SQL");
  await runSql(page, "SELECT 7 / 2 AS `half`");
  await expect(cells(page)).toHaveText(["3.5"]);
  await field(page, "Dialect").selectOption("PostgreSQL");
  await runSql(page, "SELECT '12345678901234567890.123456789'::numeric(38, 9), NULL::text");
  await expect(cells(page)).toHaveText(["12345678901234567890.123456789", "NULL"]);

  await tab(page, "Query 1").click();
  await runSql(page, "SELECT half FROM #kept; SELECT 'second' AS result");
  await expect(cells(page)).toHaveText(["3"]);
  await tab(page, "Result 2").click();
  await expect(cells(page)).toHaveText(["second"]);

  await page.reload();
  await tab(page, "Query 2").click();
  await expect(field(page, "SQL editor")).toContainText("numeric(38, 9)");
  await expect(field(page, "Dialect")).toHaveValue("postgres");
});

test("completes tables and columns", async ({ page }) => {
  async function complete(typed: string, offered: string) {
    await page.keyboard.type(typed);
    const option = page.getByRole("listbox", { name: "Completions" }).getByRole("option").first();
    await expect(option).toContainText(offered);
    await option.click();
  }
  await page.waitForLoadState("networkidle");
  await writeSql(page, "SELECT * FROM ");
  await complete("dwm.city", "city_days");
  await complete(" WHERE reve", "revenue");
  await expect(field(page, "SQL editor")).toHaveText("SELECT * FROM dwm.city_days WHERE revenue");
});

test("marks an error where it is, also in a selection", async ({ page }) => {
  const marked = page.locator(".cm-lintRange-error");
  await runSql(page, "SELECT 1\nGO\nSELECT N'门店😀', nonsense FROM till", "Failed");
  await expect(marked).toHaveText("nonsense");
  await expect(page.getByRole("log")).toContainText("Error 207");

  await writeSql(page, "not SQL at all\n\nSELECT id, rubbish FROM till");
  await expect(marked).toHaveCount(0);
  await page.keyboard.press("Shift+Home");
  await page.keyboard.press("F5");
  await expect(marked).toHaveText("rubbish");
  await button(page, "Line 3").click();
  await page.keyboard.insertText("day AS ");
  await button(page, "Explain").click();
  await expect(runStatus(page)).toHaveText("Failed");
  await expect(field(page, "SQL editor")).toContainText("SELECT id, day AS rubbish");
});

test("streams messages, runs on under another page, and cancels", async ({ page }) => {
  const script = "RAISERROR('under way', 0, 1) WITH NOWAIT; WAITFOR DELAY '01:00:00'";
  await runSql(page, script, "Running");
  await expect(page.getByRole("log")).toContainText("under way");
  await button(page, "Cancel").click();
  await expect(runStatus(page)).toHaveText("Cancelled");

  const many = "GENERATE_SERIES(1, 1000000)";
  await runSql(page, `SELECT MAX(a.value ^ b.value) FROM ${many} AS a, ${many} AS b`, "Running");
  await visit(page, "Activity");
  await rowsOf(page, "Requests").filter({ hasText: "Running" }).getByText("SELECT MAX").click();
  await button(page, "Stop").click();
  await submit(page, "Stop request");
  await visit(page, "SQL");
  await expect(runStatus(page)).toHaveText("Cancelled");
});

test("does not run the rest of a transaction whose session has ended", async ({ page, shop }) => {
  shop.run("CREATE TABLE halves (n int)");
  await runSql(page, "BEGIN TRANSACTION; INSERT halves VALUES (1); SELECT @@SPID AS id");
  await expect(page.getByText("Open transaction")).toBeVisible();
  await expect(field(page, "Dialect")).toBeDisabled();
  await expect(cells(page)).toHaveText([/\d/]);
  shop.run(`KILL ${await cells(page).innerText()}`);

  await runSql(page, "INSERT halves VALUES (2)", "Failed");
  await expect(page.getByText("Open transaction")).toBeHidden();
  expect(shop.rows("SELECT n FROM halves")).toEqual([]);
  await runSql(page, "SELECT COUNT(*) AS n FROM halves");
  await expect(cells(page)).toHaveText(["0"]);
});

test("opens a script as SSMS saves it, and saves it again", async ({ page }) => {
  const buffer = Buffer.from("\ufeffSELECT N'门店' AS name\r\nGO\r\n", "utf16le");
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "old.sql", mimeType: "text/plain", buffer });
  await tab(page, "old.sql").focus();
  await page.keyboard.press("F5");
  await expect(cells(page)).toHaveText(["门店"]);

  const download = page.waitForEvent("download");
  await button(page, "Save file").click();
  expect(readFileSync(await (await download).path(), "utf8")).toBe("SELECT N'门店' AS name\nGO\n");
  await button(page, "Close tab").click();
  await submit(page, "Close");
  await expect(page.getByRole("tab")).toHaveText(["Query 1"]);
});

test("shows the plan without running the statement", async ({ page, shop }) => {
  await writeSql(page, "DELETE ods.stores WHERE city = 'Bergen'");
  await button(page, "Explain").click();
  await expect(page.getByRole("list", { name: "Plan" })).toContainText("Scan ods.stores");
  expect(shop.rows("SELECT COUNT(*) FROM ods.stores")).toEqual([[5]]);
});

test("neither an export nor a copy turns text into a formula", async ({ page }) => {
  await runSql(page, "SELECT '=1+1' AS a, -5 AS b, '@x' + CHAR(9) + 'y' AS c");
  const download = page.waitForEvent("download");
  await link(page, "Export as CSV").click();
  const exported = readFileSync(await (await download).path(), "utf8");
  expect(exported).toMatch(/^"?'=1\+1"?,-5,"?'@x\ty/m);

  const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
  await cells(page).getByText("=1+1").click();
  await page.keyboard.press("Control+c");
  await expect.poll(clipboard).toBe("=1+1");
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Control+c");
  await expect.poll(clipboard).toBe(`'=1+1\t-5\t"'@x\ty"`);
});
