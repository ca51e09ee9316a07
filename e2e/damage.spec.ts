import { editReply } from "../lib/run/testing/replies";
import { applyPreview, lastStep, preview, say, test } from "./support/session";
import { expect, expectAccessible } from "./support/test";

const FILLER = Array.from({ length: 8 }, (_, n) => `def step${n}():\n    return ${n}\n\n\n`).join("");
const CART = `def total(items):\n    return sum(items)\n\n\n${FILLER}def clear(items):\n    del items[:]\n`;
const ADDED = "return net_of(items)\n\n\ndef clear(items):\n    items.clear()";
const CHANGED = CART.replace("return sum(items)", ADDED);

test("damage is marked in the preview, and a later miss is traced back to that edit", async ({
  page,
  model,
  openWithModel,
}) => {
  await openWithModel({ files: { "cart.py": CART } });
  const doubling = editReply("cart.py", CART, "return sum(items)", ADDED);
  model.reply(doubling, doubling);
  await say(page, "apply: add a way to clear cart.py");
  await expect(lastStep(page)).toContainText("Mend: asked once");
  await expect(preview(page)).toContainText("now defines clear twice in one scope, at lines 5 and 41.");
  // The line lies far below the change, where a diff is folded.
  await expect(preview(page).locator(".view-line", { hasText: "duplicate" })).toContainText(/def.clear/);
  await applyPreview(page);

  const miss = editReply("cart.py", CHANGED, "return sum(items)", "return 0", { anchor: "def total" });
  model.reply(miss, miss, "No patch.", "No patch.");
  await say(page, "apply: make the total zero in cart.py");
  await expect(lastStep(page)).toContainText("ERR_JSON_PARSE");
  await lastStep(page).getByRole("link", { name: "Trace", exact: true }).click();
  const edits = page.getByRole("region", { name: "Edits in this session" });
  await expect(edits.getByRole("row").filter({ hasText: "old_version" }).last()).toContainText("try 2 at this file");
  await expect(page.getByText("It quotes cart.py as it was before an earlier edit changed it.").first()).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("link", { name: "See that edit" }).click();
  await expect(edits.locator("[aria-current]").last()).toContainText("damage: duplicate");

  await page.getByRole("link", { name: "Overview" }).click();
  await expect(page.getByRole("link", { name: "old_version" })).toBeVisible();
  await page.getByRole("link", { name: "duplicate" }).first().click();
  await expect(page).toHaveURL(/traces/);
});
