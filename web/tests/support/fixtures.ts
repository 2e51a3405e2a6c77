import { test as base, expect } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { password, root, Warehouse } from "./warehouse";

export { expect };

/** A project that was built for three days, two runs of a package, and a login without rights. */
async function openShop(shop: Warehouse) {
  const source = join(root, "web/tests/shop");
  cpSync(join(source, "project"), join(shop.folder, "project"), { recursive: true });
  execFileSync("python", ["-B", join(source, "write_package.py"), "Returns.dtsx"], {
    cwd: shop.folder,
    env: { ...process.env, KONTOR: "", PYTHONPATH: join(root, "tests/packages") },
  });
  shop.call("run", join(source, "setup.sql"));
  shop.run(`CREATE LOGIN visitor WITH PASSWORD = N'${password}'; CREATE USER visitor;`);
  shop.call("run", "Returns.dtsx");
  shop.run("UPDATE ods.returns SET quantity = 0 WHERE id = 7");
  shop.fail("run", "Returns.dtsx");
  shop.call("build", "project", "--from", "2024-03-01", "--to", "2024-03-03");
  await shop.serve();
  shop.call("job", "add", "project");
}

export const test = base.extend<{ blank: Warehouse; watched: undefined }, { shop: Warehouse }>({
  // All tests share it, so each makes its changes under names of its own.
  shop: [
    // Playwright reads a fixture's needs from this pattern.
    // eslint-disable-next-line no-empty-pattern
    async ({}, use) => {
      const shop = new Warehouse();
      try {
        await openShop(shop);
        await use(shop);
      } finally {
        await shop.remove();
      }
    },
    { scope: "worker" },
  ],

  // It is not served yet.
  blank: async ({ page }, use) => {
    const warehouse = new Warehouse();
    await use(warehouse);
    await page.goto("about:blank");
    await warehouse.remove();
  },

  // Any test fails for a script that throws or shows a dialog, a breach of the content policy, or
  // a request to anyone but the server.
  watched: [
    async ({ page }, use) => {
      const faults: string[] = [];
      page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
      page.on("console", (message) => {
        const isRefusal = message.text().startsWith("Failed to load resource");
        if (message.type() === "error" && !isRefusal) faults.push(message.text());
      });
      page.on("dialog", (dialog) => {
        if (dialog.type() !== "beforeunload") faults.push(`dialog: ${dialog.message()}`);
        void dialog.accept();
      });
      page.on("request", (request) => {
        if (!/^(data:|(blob:)?http:\/\/127\.0\.0\.1:)/.test(request.url()))
          faults.push(request.url());
      });
      await use(undefined);
      expect(faults).toEqual([]);
    },
    { auto: true },
  ],
});
