// What a user does on many pages.
import { expect, type Locator, type Page } from "@playwright/test";
import { password, type Warehouse } from "./warehouse";

export const button = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole("button", { name, exact: true });

export const link = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole("link", { name, exact: true });

export const field = (within: Page | Locator, label: string) =>
  within.getByLabel(label, { exact: true });

export const tab = (page: Page, name: string | RegExp) => page.getByRole("tab", { name });

export const heading = (page: Page, name: string) =>
  page.getByRole("heading", { name, exact: true });

export const rowsOf = (page: Page, table: string) =>
  page.getByRole("table", { name: table, exact: true }).locator("tbody tr");

/** The box of a table, a task or a component in a graph. */
export const node = (page: Page, name: string) =>
  page.locator(".node").filter({ has: page.locator(".name").getByText(name, { exact: true }) });

export async function signIn(page: Page, warehouse: Warehouse, login = "sa") {
  await page.goto(warehouse.url);
  await field(page, "Login").fill(login);
  await field(page, "Password").fill(password);
  await page.keyboard.press("Enter");
  await expect(heading(page, "Data map")).toBeVisible();
}

export async function visit(page: Page, destination: string) {
  await link(page.getByRole("navigation"), destination).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(destination);
}

export async function openTable(page: Page, name: string) {
  await page.keyboard.press("Control+k");
  await page.keyboard.insertText(name);
  await expect(page.getByRole("option").first()).toContainText(name);
  await expect(page.getByRole("listbox")).toHaveAttribute("aria-busy", "false");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toContainText(name);
}

/** Submits the open dialog, and waits for it to close. */
export async function submit(page: Page, action: string) {
  await button(page.getByRole("dialog"), action).click();
  await expect(page.getByRole("dialog")).toBeHidden();
}

export async function writeSql(page: Page, text: string, editor = "SQL editor") {
  await page.getByRole("textbox", { name: editor }).focus();
  await page.keyboard.press("Control+a");
  await page.keyboard.insertText(text);
}

export const runStatus = (page: Page) => page.locator(".run-status .badge");

export async function runSql(page: Page, text: string, outcome = "Succeeded") {
  await writeSql(page, text);
  const started = page.waitForResponse((response) => response.url().endsWith("/run"));
  await page.keyboard.press("Control+Enter");
  await started;
  await expect(runStatus(page)).toHaveText(outcome);
}

export const cells = (page: Page) => page.getByRole("gridcell");

/** Asks the API as the page's login, without the page. */
export async function ask(page: Page, path: string) {
  const response = await page.request.get(new URL(`/api${path}`, page.url()).href);
  return { status: response.status(), text: await response.text() };
}
