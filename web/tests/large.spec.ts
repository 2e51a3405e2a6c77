// What keeps these cases quick is that little of them reaches the page, and that is what is checked.
import type { Page } from "@playwright/test";
import { expect, test } from "./support/fixtures";
import {
  button,
  cells,
  field,
  link,
  node,
  rowsOf,
  runSql,
  signIn,
  visit,
  writeSql,
} from "./support/steps";

const elementsOf = (page: Page) => page.evaluate(() => document.querySelectorAll("*").length);

const range = (length: number) => Array.from({ length }, (_, index) => index);

test("scrolls through a million rows, of which it fetches a few pages", async ({ page, shop }) => {
  await signIn(page, shop);
  await visit(page, "SQL");
  let fetched = 0;
  page.on(
    "request",
    (request) => (fetched += Number(/results.*limit=(\d+)/.exec(request.url())?.[1] ?? 0)),
  );
  await runSql(
    page,
    "SELECT value, CONCAT('row ', value) AS name FROM GENERATE_SERIES(1, 1000000) ORDER BY value",
  );
  await expect(page.getByText("1,000,000 rows")).toBeVisible();

  const grid = page.getByRole("grid");
  await grid.press("Control+End");
  await expect(cells(page).last()).toHaveText("row 1000000");
  await expect(cells(page).last()).toBeInViewport({ ratio: 0.9 });

  // The columns have grown with their values.
  const isCutOff = (cell: Element) => cell.scrollWidth > cell.clientWidth;
  expect(await cells(page).last().evaluate(isCutOff)).toBe(false);

  const firstShown = async () => Number(await cells(page).first().textContent());
  await grid.evaluate((element) => (element.scrollTop = element.scrollHeight / 2));
  await expect.poll(async () => Math.round((await firstShown()) / 100)).toBe(5000);
  // The wheel passes over no row, although the scroll bar has fewer pixels than the rows need.
  const before = await firstShown();
  await grid.hover();
  await page.mouse.wheel(0, 5 * 26);
  await expect.poll(firstShown).toBe(before + 5);

  expect(fetched).toBeLessThan(3000);
  expect(await elementsOf(page)).toBeLessThan(1500);

  await runSql(
    page,
    `SELECT ${range(1000)
      .map((n) => `${n} AS c${n}`)
      .join(", ")}`,
  );
  await grid.press("End");
  await expect(cells(page).last()).toHaveText("999");
  expect(await cells(page).count()).toBeLessThan(30);
});

test("searches and completes among 10,000 tables", async ({ page, blank }) => {
  const tables = range(10_000).map((n) => `CREATE TABLE ods_t${n} (id int, c${n} int);`);
  await blank.serve();
  blank.run(`BEGIN TRANSACTION; ${tables.join("\n")} COMMIT;`);
  await signIn(page, blank);
  await expect(page.getByText("1–50 of 10,000 tables")).toBeVisible();
  await button(page, "Next page").click();
  await expect(page.getByText("51–100 of 10,000 tables")).toBeVisible();
  expect(await elementsOf(page)).toBeLessThan(2000);
  await page.getByRole("searchbox").fill("c9876");
  await expect(rowsOf(page, "Tables").getByRole("link")).toHaveText(["dbo.ods_t9876"]);

  const names = page.waitForResponse(/completion/);
  await visit(page, "SQL");
  await (await names).finished();
  await writeSql(page, "SELECT * FROM ");
  await page.keyboard.type("ods_t4321");
  await expect(page.getByRole("listbox").getByRole("option").first()).toHaveText("ods_t4321");
});

test("keeps the lineage of 500 tables readable", async ({ page, blank }) => {
  const layers = ["ods", "dwd", "dwm", "app"];
  const statements = layers.flatMap((layer, level) =>
    range(125).map((n) => {
      const below = layers[level - 1];
      if (!below) return `CREATE TABLE ods_${n} (n int);`;
      return `SELECT a.n + b.n AS n INTO ${layer}_${n} FROM ${below}_${n} AS a, ${below}_${(n * 7 + 1) % 125} AS b;`;
    }),
  );
  blank.run(`BEGIN TRANSACTION; ${statements.join("\n")} COMMIT;`);
  await signIn(page, await blank.serve());
  await visit(page, "Lineage");
  await expect(page.locator(".lane")).toHaveText(["ODS125", "DWD125", "DWM125", "APP125"]);

  // Each box is whole in the window, near its full size, and clear of all others.
  const folds = button(page, "116 more tables");
  await expect(folds.last()).toBeInViewport({ ratio: 0.99 });
  const boxes = await page
    .locator(".node")
    .evaluateAll((all) => all.map((each) => each.getBoundingClientRect().toJSON() as DOMRect));
  expect(boxes).toHaveLength(40);
  for (const box of boxes) {
    expect(box.width).toBeGreaterThan(160);
    expect(box.bottom).toBeLessThan(800);
    const touching = boxes.filter(
      (other) => other.left === box.left && other.top < box.bottom && box.top < other.bottom,
    );
    expect(touching).toHaveLength(1);
  }

  await folds.last().click();
  await field(page, "Bring a table into view").first().fill("app_99");
  await page.keyboard.press("Enter");
  await expect(node(page, "app_99")).toBeInViewport();
  await button(page, "Follow").click();
  await expect(page.locator(".lane")).toHaveText(["ODS4", "DWD3", "DWM2", "APP1"]);

  await link(page.getByRole("main"), "Lineage").click();
  await button(page, "Show all 500").click();
  await expect(page.locator(".node")).toHaveCount(500);
});
