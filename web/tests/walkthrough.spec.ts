import { readFileSync } from "node:fs";
import { join } from "node:path";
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
  runSql,
  signIn,
  submit,
  tab,
  visit,
  writeSql,
} from "./support/steps";
import { password } from "./support/warehouse";

test("signs in, stays signed in, and signs out", async ({ page, shop }) => {
  await page.goto(`${shop.url}/jobs`);
  await field(page, "Login").fill("sa");
  await field(page, "Password").fill("not it");
  await button(page, "Sign in").click();
  await expect(page.getByRole("alert")).toContainText("Login failed");

  await field(page, "Password").fill(password);
  await button(page, "Sign in").click();
  await expect(heading(page, "Jobs")).toBeVisible();
  await page.reload();
  await expect(heading(page, "Jobs")).toBeVisible();
  expect(await page.evaluate(() => document.cookie)).toBe("");

  await button(page, "Sign out").click();
  await expect(heading(page, "Sign in to Kontor")).toBeVisible();
  expect((await page.request.get(`${shop.url}/api/tables`)).status()).toBe(401);
});

test("imports a file, queries it, charts it and follows its lineage", async ({ page, shop }) => {
  await signIn(page, shop);

  await test.step("import", async () => {
    await visit(page, "Import");
    const text = "port;tons;note\nRiga;10;a\nVisby;25;b\nRiga;5;c\nTurku;many;d\nTurku;7;e\n";
    const dataTransfer = await page.evaluateHandle((content) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([content], "cargo.csv"));
      return transfer;
    }, text);
    await page.getByText("Drop a file here").dispatchEvent("drop", { dataTransfer });

    await expect(field(page, "New table")).toHaveValue("cargo");
    await expect(field(page, "Type of tons")).toHaveValue("nvarchar(50)");
    await field(page, "Type of tons").fill("int");
    await field(page, "Name of port").fill("harbour");
    await field(page, "Load note").uncheck();
    await button(page, "Load").click();
    await expect(page.getByRole("alert")).toContainText("line 5");

    await field(page, "Rejected rows allowed").fill("1");
    await button(page, "Load").click();
    await expect(page.getByText("Loaded 4 rows into dbo.cargo, and rejected 1 row.")).toBeVisible();
    await expect(rowsOf(page, "Rejected rows").getByRole("cell")).toContainText([
      "5",
      "tons",
      "many",
    ]);
  });

  await test.step("query", async () => {
    await button(page, "Query").click();
    await button(page, "Run").click();
    await expect(cells(page)).toHaveText(["Riga", "10", "Visby", "25", "Riga", "5", "Turku", "7"]);
    await runSql(
      page,
      "SELECT harbour, SUM(tons) AS total INTO harbours FROM cargo GROUP BY harbour",
    );
    await runSql(page, "SELECT harbour, total FROM harbours ORDER BY total DESC");
    await expect(cells(page)).toHaveText(["Visby", "25", "Riga", "15", "Turku", "7"]);
  });

  await test.step("chart", async () => {
    await field(page, "Chart").check();
    const pictures = new Set<string>();
    for (const kind of ["Line", "Pie", "Bar"]) {
      await field(page, kind).check();
      const chart = page.getByRole("img", { name: `${kind} chart of total by harbour, 3 values` });
      pictures.add(await chart.evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL()));
    }
    expect(pictures.size).toBe(3);
    await button(page, "Save chart").click();
    await field(page, "Title").fill("Tons by harbour");
    await field(page, "Dashboard").fill("Shipping");
    await submit(page, "Save");

    shop.run("INSERT harbours VALUES ('Kiel', 1)");
    await link(page, "Shipping").click();
    const card = page.getByRole("region", { name: "Tons by harbour" });
    await expect(
      card.getByRole("img", { name: "Bar chart of total by harbour, 4 values" }),
    ).toBeVisible();
    await button(card, "Delete the chart").click();
    await submit(page, "Delete");
    await expect(card).toBeHidden();
  });

  await test.step("lineage", async () => {
    await openTable(page, "harbours");
    await link(page, "Show lineage").click();
    await expect(page.locator(".node .name")).toHaveText(["cargo", "harbours"]);
    await field(page, "Columns").check();
    await button(page, "total").click();
    await expect(page.locator(".column.lit")).toHaveText(["tons", "total"]);
    await node(page, "cargo").click();
    await link(page, "Open table").click();
    await expect(heading(page, "dbo.cargo")).toBeVisible();
  });

  await test.step("the load is in the activity, with its rejects", async () => {
    await visit(page, "Activity");
    await field(page, "Loads only").check();
    await rowsOf(page, "Requests").filter({ hasText: "Succeeded" }).getByText("1 rejected").click();
    await button(page, "Show the rejected rows").click();
    await expect(rowsOf(page, "Rejected rows")).toContainText(["many"]);
  });
});

test("backfills a job, reads a log, and reruns a task", async ({ page, shop }) => {
  await signIn(page, shop);
  await visit(page, "Jobs");
  await link(page, "shop").click();
  await expect(page.getByText("6 succeeded")).toBeVisible();

  await button(page, "Backfill").click();
  await field(page, "First business date").fill("2024-03-04");
  await field(page, "Last business date").fill("2024-03-06");
  await submit(page, "Start");
  await tab(page, "By date").click();
  await expect(button(page, /2024-03-0[456]: Succeeded$/)).toHaveCount(18);
  await expect(field(page, "Last run")).toContainText("Succeeded");
  const loaded = "SELECT COUNT(*) FROM dwd.sales WHERE day BETWEEN '2024-03-04' AND '2024-03-06'";
  expect(shop.rows(loaded)).toEqual([[1287]]);

  await button(page, "dwd/sales, 2024-03-05: Succeeded").click();
  await expect(page.getByRole("log")).toContainText("Enriched the sales of 2024-03-05");
  await button(page, "Rerun").click();
  await submit(page, "Start");
  await expect(field(page, "Runs").getByText("Succeeded")).toHaveCount(2);
  await expect(field(page, "Last run")).toContainText("Succeeded");
  expect(shop.rows(loaded)).toEqual([[1287]]);

  await link(page, "kontor.dwd.sales").first().click();
  await expect(link(page, "dwd/sales")).toBeVisible();
  await tab(page, "Checks").click();
  await expect(rowsOf(page, "Checks")).toContainText([/Passed/, /Passed/]);
});

test("edits a task and a schedule, stops a run, and shows a failure", async ({ page, blank }) => {
  const script = blank.write("work.sql", "PRINT 'first'");
  await blank.serve();
  blank.call("job", "add", ".", "--name", "chores");
  await signIn(page, blank);
  await visit(page, "Jobs");
  await link(page, "chores").click();

  async function saveAndRun(text: string) {
    await tab(page, "Files").click();
    await button(page, "work.sql").click();
    await writeSql(page, text, "work.sql");
    await page.keyboard.press("Control+s");
    await expect(page.getByText("Saved", { exact: true })).toBeVisible();
    expect(readFileSync(script, "utf8")).toBe(text);
    await button(page, "Run").click();
    await tab(page, "Graph").click();
  }

  await saveAndRun("WAITFOR DELAY '01:00:00'");
  await expect(node(page, "work").getByRole("img")).toHaveAccessibleName("Running");
  await button(page, "Stop").click();
  await submit(page, "Stop job");
  await expect(node(page, "work").getByRole("img")).toHaveAccessibleName("Cancelled");

  await saveAndRun("SELECT 1 / 0");
  await expect(node(page, "work").getByRole("img")).toHaveAccessibleName("Failed");
  await node(page, "work").click();
  await expect(page.getByRole("complementary").getByRole("alert")).toContainText("Divide by zero");

  await test.step("a file that someone else has changed is not overwritten", async () => {
    await button(page, "Edit").click();
    await writeSql(page, "PRINT 'mine'", "work.sql");
    blank.write("work.sql", "PRINT 'theirs'");
    await button(page, "Save").click();
    await expect(page.getByRole("tabpanel").getByRole("alert")).toContainText("changed");
    await button(page, "Discard changes").click();
    await submit(page, "Discard");
    await expect(field(page, "work.sql")).toHaveText("PRINT 'theirs'");
  });

  await tab(page, "Schedules").click();
  await button(page, "New schedule").click();
  await field(page, "Name").fill("leap");
  await field(page, "Cron").fill("61 4 29 2 *");
  await button(page.getByRole("dialog"), "Save").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("61");
  await field(page, "Cron").fill("15 4 29 2 *");
  await submit(page, "Save");
  await expect(rowsOf(page, "Schedules")).toContainText([/leap.*-02-29 04:15:00/]);
  expect(readFileSync(join(blank.folder, "kontor.yml"), "utf8")).toContain("15 4 29 2 *");
});

test("runs a job of steps, shows its log, and disables it", async ({ page, shop }) => {
  shop.run(`
    EXEC msdb.dbo.sp_add_job @job_name = N'Tidy up';
    EXEC msdb.dbo.sp_add_jobstep @job_name = N'Tidy up', @step_name = N'Sweep', @command = N'PRINT ''swept''';
    EXEC msdb.dbo.sp_add_jobserver @job_name = N'Tidy up';`);
  await signIn(page, shop);
  await visit(page, "Jobs");
  await button(page, "Run Tidy up").click();
  const row = rowsOf(page, "Jobs").filter({ hasText: "Tidy up" });
  await expect(row).toContainText("Succeeded");
  await button(page, "History of Tidy up").click();
  await expect(page.getByRole("log")).toContainText("swept");
  await button(page, "Disable Tidy up").click();
  await expect(row).toContainText("Disabled");
});

test("finds why a package failed", async ({ page, shop }) => {
  await signIn(page, shop);
  await visit(page, "Packages");
  await link(
    rowsOf(page, "Runs of packages").filter({ hasText: "Failed" }),
    "Returns.dtsx",
  ).click();

  const outcome = (name: string) => node(page, name).getByRole("img");
  await expect(outcome("Empty returns")).toHaveAccessibleName("Succeeded");
  await expect(outcome("Load returns")).toHaveAccessibleName("Failed");
  await expect(outcome("Note the failure")).toHaveAccessibleName("Succeeded");
  await expect(outcome("Note the success")).toHaveCount(0);
  // Side by side, as the designer has them.
  const topOf = async (name: string) => (await node(page, name).boundingBox())?.y;
  expect(await topOf("Note the failure")).toBe(await topOf("Load returns"));

  await button(page, "Load returns › Refund per unit").click();
  await expect(page.locator(".node.bad .name")).toHaveText(["Refund per unit"]);
  await expect(page.getByRole("complementary").getByRole("alert")).toContainText(/zero/i);

  await visit(page, "Packages");
  await link(
    rowsOf(page, "Runs of packages").filter({ hasText: "Succeeded" }),
    "Returns.dtsx",
  ).click();
  await node(page, "Load returns").dblclick();
  for (const label of ["1,400 rows", "Match: 1,200 rows", "No match: 200 rows"]) {
    await expect(
      page.locator(".line text").filter({ hasText: new RegExp(`${label}$`) }),
    ).toBeVisible();
  }
});

test("asks how to read a file that could be read in two ways", async ({ page, shop }) => {
  await signIn(page, shop);
  await visit(page, "Import");
  const chooser = page.waitForEvent("filechooser");
  await button(page, "Choose a file").click();
  await (await chooser).setFiles(shop.write("days.csv", "name,day\nfirst,01/02/2024\n"));
  await expect(page.getByRole("alert")).toContainText(/01\/02\/2024.*“Date order” dmy/);
  await expect(button(page, "Load")).toBeDisabled();

  await field(page, "Date order").selectOption("dmy");
  await button(page, "Read the file again").click();
  await button(page, "Load").click();
  await link(page, "Open table").click();
  await tab(page, "Preview").click();
  await expect(cells(page)).toHaveText(["first", "2024-02-01"]);
});
