import { mkdirSync } from "node:fs";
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
} from "./support/steps";

const markup = `<img src=x onerror=alert(1)>]'"%41&a=b#?`;
const name = `[${markup.replaceAll("]", "]]")}]`;
const text = `N'${markup.replaceAll("'", "''")}'`;

test("names, comments and values that look like markup stay text", async ({ page, blank }) => {
  blank.run(`
    CREATE TABLE ${name} (${name} nvarchar(100), __proto__ int);
    INSERT ${name} VALUES (${text}, 1);
    EXEC sp_addextendedproperty 'MS_Description', ${text}, 'SCHEMA', 'dbo', 'TABLE', ${text};
    SELECT * INTO [constructor] FROM ${name};
    SELECT * INTO __proto__ FROM [constructor];
    CREATE LOGIN ${name} WITH PASSWORD = 'unused';`);
  mkdirSync(join(blank.folder, "project"));
  blank.write(`project/${markup}.sql`, `PRINT ${text}`);
  await blank.serve();
  blank.call("job", "add", "project", "--name", markup);
  await signIn(page, blank);
  const expectNoImage = () => expect(page.getByRole("main").locator("img")).toHaveCount(0);

  await expect(rowsOf(page, "Tables").getByText(markup, { exact: true })).toHaveCount(2);
  await openTable(page, markup);
  await expect(page).toHaveTitle(`dbo.${markup} · Kontor`);
  await tab(page, "Preview").click();
  await expect(cells(page)).toHaveText([markup, "1"]);
  await tab(page, "Columns").click();
  await link(page, `Lineage of ${markup}`).click();
  await expect(page.locator(".column")).toHaveText([markup, markup, markup]);
  await expect(page.locator(".node .name")).toHaveText([markup, "constructor", "__proto__"]);
  await expectNoImage();

  await page.goBack();
  await button(page, "Query").click();
  await button(page, "Run").click();
  await expect(cells(page)).toHaveText([markup, "1"]);
  await field(page, "Chart").check();
  await button(page, "Save chart").click();
  await field(page, "Title").fill(markup);
  await field(page, "Dashboard").fill(markup);
  await submit(page, "Save");
  await runSql(page, `PRINT ${text}; SELECT CAST(${name} AS int) FROM ${name}`, "Failed");
  await expect(page.getByRole("log")).toContainText(markup);
  await expectNoImage();

  await visit(page, "Dashboards");
  await expect(heading(page, markup)).toBeVisible();
  await visit(page, "Activity");
  await rowsOf(page, "Requests").filter({ hasText: "Failed" }).getByRole("button").click();
  await expect(page.getByRole("complementary").getByRole("alert")).toContainText("<img src=x");
  await expectNoImage();

  await visit(page, "Jobs");
  await link(page, markup).click();
  await button(page, "Run").click();
  await expect(page.getByText("1 succeeded")).toBeVisible();
  await node(page, markup).click();
  await expect(page.getByRole("log")).toContainText(markup);
  await expectNoImage();

  await visit(page, "Administration");
  await button(page, `Drop ${markup}`).click();
  await submit(page, "Drop");
  await expect(rowsOf(page, "Logins").getByText(markup)).toHaveCount(0);
});
