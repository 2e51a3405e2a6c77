import AxeBuilder from "@axe-core/playwright";
import type { Locator, Page } from "@playwright/test";
import { expect, test } from "./support/fixtures";
import { button, cells, field, heading, link, node, signIn, tab, visit } from "./support/steps";
import { tour } from "./support/tour";
import { password } from "./support/warehouse";

// SCREENSHOTS names a folder for a picture of each page in each theme.
test("every page fits 1280 pixels and passes axe, in light and dark", async ({ page, shop }) => {
  async function look(name: string) {
    for (const colorScheme of ["dark", "light"] as const) {
      await page.emulateMedia({ colorScheme });
      await expect(page.locator("html")).toHaveAttribute("data-theme", colorScheme);
      if (process.env.SCREENSHOTS) {
        await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${colorScheme}.png` });
      }
      const axe = new AxeBuilder({ page }).setLegacyMode();
      if (colorScheme === "dark") axe.withRules("color-contrast");
      else axe.withTags(["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]);
      const faults = (await axe.analyze()).violations.flatMap(({ id, nodes }) =>
        nodes.map(({ html }) => `${id}: ${html}`),
      );
      expect.soft(faults, `${name} in ${colorScheme}`).toEqual([]);
    }
    const overflowing = await page
      .locator("html, .page, .bar, .tab-bar, .side-panel, dialog")
      .evaluateAll((all) =>
        all
          .filter((each) => each.scrollWidth > each.clientWidth)
          .map((each) => each.classList.value),
      );
    expect.soft(overflowing, name).toEqual([]);
  }

  await page.goto(shop.url);
  await expect(field(page, "Login")).toBeFocused();
  await look("sign-in");
  await signIn(page, shop);
  await tour(page, shop, look);
});

test("every page says when it is empty, loading or cut off", async ({ page, blank }) => {
  const emptyTitles = {
    Lineage: "No lineage yet",
    SQL: "Results appear here",
    Dashboards: "No charts yet",
    Import: "Drop a file here",
    Jobs: "No jobs yet",
    Packages: "No package has run yet",
    "Data map": "No tables yet",
  };
  await signIn(page, await blank.serve());
  for (const [destination, title] of Object.entries(emptyTitles)) {
    await visit(page, destination);
    await expect(heading(page, title)).toBeVisible();
  }
  await visit(page, "Administration");
  await visit(page, "Activity");
  await page.getByRole("searchbox").fill("nothing like it");
  await expect(heading(page, "No request matches")).toBeVisible();

  blank.freeze(true);
  await visit(page, "Lineage");
  await field(page, "Database").selectOption("master");
  await expect(page.getByText("Loading…")).toBeVisible();
  blank.freeze(false);
  await expect(heading(page, "No lineage yet")).toBeVisible();

  await blank.stop();
  const destinations = ["Data map", "Lineage", "SQL", "Dashboards", "Activity", "Jobs", "Packages"];
  for (const destination of [...destinations, "Administration"]) {
    await visit(page, destination);
    await expect(page.getByRole("alert")).toContainText("The server does not answer.");
  }
  await blank.serve();
  await button(page, "Try again").click();
  await expect(page.getByText("Your sign-in has ended.")).toBeVisible();
});

async function tabTo(page: Page, target: Locator) {
  await expect(target).toBeAttached();
  for (let presses = 0; presses < 60; presses++) {
    if (await target.evaluate((element) => element.matches(":focus"))) return;
    await page.keyboard.press("Tab");
  }
  throw new Error("The Tab key does not lead there.");
}

test("works without a mouse", async ({ page, shop }) => {
  const { keyboard } = page;
  async function press(target: Locator) {
    await tabTo(page, target);
    await keyboard.press("Enter");
  }

  await page.goto(shop.url);
  await expect(field(page, "Login")).toBeFocused();
  await keyboard.type("sa");
  await keyboard.press("Tab");
  await keyboard.type(`${password}\n`);

  await press(button(page, "New table"));
  await expect(field(page, "Name")).toBeFocused();
  await keyboard.press("Escape");
  await expect(button(page, "New table")).toBeFocused();

  await press(link(page, "app.top_cities"));
  await tabTo(page, tab(page, "Columns"));
  await keyboard.press("ArrowRight");
  await tabTo(page, page.getByRole("grid"));
  await keyboard.press("ArrowDown");
  await keyboard.press("Enter");
  await expect(page.getByRole("dialog").locator("pre")).toHaveText(
    await cells(page).nth(2).innerText(),
  );
  await keyboard.press("Escape");

  await press(link(page, "Show lineage"));
  await press(node(page, "till"));
  await expect(node(page, "till")).toBeInViewport({ ratio: 0.99 });
  await expect(page.getByRole("complementary", { name: "dbo.till" })).toBeVisible();

  await press(link(page, "SQL"));
  await tabTo(page, field(page, "SQL editor"));
  await keyboard.type("SELECT 6 * 7");
  await keyboard.press("Control+Enter");
  await expect(cells(page)).toHaveText(["42"]);
  await keyboard.press("Escape");
  await keyboard.press("Tab");
  await expect(page.getByRole("separator")).toBeFocused();

  await page.goto(`${shop.url}/jobs/project?name=shop&view=dates`);
  await tabTo(page, page.getByRole("grid").getByRole("button").first());
  await keyboard.press("End");
  await keyboard.press("ArrowDown");
  await keyboard.press("Enter");
  await expect(page.getByRole("log")).toContainText("Enriched the sales of 2024-03-01");

  await press(button(page, "Use the dark theme"));
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});
