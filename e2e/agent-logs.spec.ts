import fs from "node:fs";
import path from "node:path";
import { claudeSession, codexSession, envelope, jsonl } from "../lib/agents/testing/made-up-logs";
import { blankTrace } from "../lib/traces/blank-trace";
import { expect, expectAccessible, test } from "./support/test";

const CART = "class Cart:\n    def clear(self):\n        self.items = []\n";

test("from an empty Traces page to an agent's diagnosed miss, by the button and by a dropped folder", async ({
  page,
  startApp,
}) => {
  const app = await startApp({ files: { "cart.py": CART } });
  await page.goto(app.link("/traces"));
  await page.getByRole("button", { name: "Import my agent's logs" }).click();
  await expect(page.getByText(/^No log of Claude Code, .* tells of a session in this folder/)).toBeVisible();

  for (const [name, folder] of Object.entries({ ours: app.workspace, theirs: "/another/project" })) {
    const { ask, read, miss, hit } = claudeSession(folder, name);
    const rows = [
      ...ask("Empty the cart in place."),
      ...read("cart.py", CART),
      ...miss("cart.py", "  def clear(self):\n    self.items = []", "  def clear(self):\n    self.items.clear()"),
      ...hit("cart.py", "self.items = []", "self.items.clear()", CART),
    ];
    const log = path.join(app.userHome, ".claude/projects", name, "log.jsonl");
    fs.mkdirSync(path.dirname(log), { recursive: true });
    fs.writeFileSync(log, jsonl(rows));
  }
  await page.getByRole("button", { name: "Import my agent's logs" }).click();
  const report = page.getByText("Your agents' logs: imported 2 edits, 1 of them failing.");
  await expect(report).toBeVisible();
  await page.getByRole("link", { name: "See the misses" }).click();
  const rows = page.locator("tr[data-trace]");
  await expect(rows).toHaveText([/ERR_EDIT_BEFORE_NOT_FOUND.*whitespace/]);
  await expectAccessible(page);

  await rows.getByRole("link", { name: /Empty the cart in place/ }).click();
  await expect(page.getByText("claude-code 2.0.0 refused this edit")).toBeVisible();
  await expect(page.getByText(/The file's text is exact/)).toBeVisible();
  await expect(page.getByText(/indent/).first()).toBeVisible();
  await expect(page.locator(".view-line", { hasText: "class" }).first()).toBeVisible();
  await expectAccessible(page);

  await page.goto(app.link("/traces"));
  await expect(report).toBeVisible();
  const { start, call, shell } = codexSession("/elsewhere");
  const error = "apply_patch verification failed: Failed to find expected lines in /elsewhere/b.py:\n    fee = 3";
  app.write(
    "dropped/deep/rollout.jsonl",
    jsonl([
      ...start("Raise the fee."),
      ...shell("sed -n 1,2p b.py && sed -n 40,41p b.py", "import os\nimport re\ndef total():\n    fee = 2\n"),
      ...call("apply_patch", envelope("*** Update File: b.py", "@@", "-    fee = 3", "+    fee = 4"), error),
    ]),
  );
  app.write("dropped/package.json", "{}");
  // Only the browser's own drag can carry a folder. This one ends on the top bar, outside the page's content.
  const browser = await page.context().newCDPSession(page);
  const data = { items: [], files: [app.path("dropped")], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const)
    await browser.send("Input.dispatchDragEvent", { type, x: 700, y: 10, data });
  await expect(page.getByText("dropped: imported 1 edit, 1 of them failing.")).toBeVisible();
  await expect(page.getByText("Read 1 log of codex.")).toBeVisible();
  await expect(rows).toHaveCount(3);
  await rows.getByRole("link", { name: /Raise the fee/ }).click();
  await expect(page.getByText(/The file's text is partial/)).toBeVisible();
  await expect(page.getByRole("region", { name: "The lines that the log shows" })).toContainText(
    /import re⋯ lines 3 to 39 not shown40def total/,
  );
  await expectAccessible(page);

  app.write(".papa-yu/traces/old.json", JSON.stringify(blankTrace("old", "2026-01-01T00:00:00.000Z", "apply")));
  await page.goto(app.link("/settings"));
  await page.getByLabel("Another folder", { exact: true }).fill(app.path(".papa-yu/traces"));
  await page.getByRole("button", { name: "Open", exact: true }).click();
  await expect(page.getByRole("form", { name: "Open another folder" })).toContainText(".papa-yu/traces");
  await page.goto(app.link("/traces"));
  await page.getByRole("button", { name: "Open the project" }).click();
  await expect(rows).toHaveCount(4);

  app.write("sent/old.json", app.read(".papa-yu/traces/old.json"));
  await page.goto(app.link("/settings"));
  await page.getByLabel("Another folder", { exact: true }).fill(app.path("sent"));
  await page.getByRole("button", { name: "Open", exact: true }).click();
  await expect(page.getByRole("form", { name: "Open another folder" })).toContainText("sent");
  await page.goto(app.link("/traces"));
  await page.getByRole("button", { name: "Copy and show them" }).click();
  await expect(rows).toHaveCount(1);
});
