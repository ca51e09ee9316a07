import fs from "node:fs";
import { sha256 } from "../lib/protocol/sha256";
import { editReply, patchReply, planReply } from "../lib/run/testing/replies";
import { RETRY, RETRY_PATH, raiseTries } from "./support/retry-file";
import { applyPreview, button, lastStep, press, preview, say, test, traceOf } from "./support/session";
import { expect, expectAccessible } from "./support/test";

const INJECTED = {
  outcome: "applied",
  recovered_by: "repair",
  repair_injected_sha256: true,
  repair_injected_paths: [RETRY_PATH],
};

test("a file that changes after the plan, or after the preview, is repaired with its fresh hash", async ({
  page,
  model,
  openWithModel,
}) => {
  const app = await openWithModel();
  const touched = `// saved meanwhile\n${RETRY}`;
  const expectRepaired = async () => {
    await expect(lastStep(page)).toContainText(/ERR_EDIT_BASE_MISMATCH.*Hash injection/);
    await expect(button(page, "Apply")).toBeEnabled();
    expect(model.requests.at(-1)?.prompt).toContain(`FILE[${RETRY_PATH}] (sha256=${sha256(touched)})`);
    expect(app.read(RETRY_PATH)).toBe(touched);
    await applyPreview(page);
    expect(app.read(RETRY_PATH)).toBe(touched.replace("= 3", "= 5"));
    expect(await traceOf(app, lastStep(page))).toMatchObject(INJECTED);
    app.write(RETRY_PATH, RETRY);
  };

  await test.step("between PLAN and APPLY", async () => {
    model.reply(planReply(), raiseTries(RETRY), raiseTries(touched));
    await say(page, "fix the retry count in src/retry.ts");
    await expect(button(page, "OK")).toBeVisible();
    app.write(RETRY_PATH, touched);
    await expect(page.getByText("Files have changed since this plan")).toBeVisible();
    await press(page, "OK");
    await expectRepaired();
  });

  await test.step("between the preview and Apply", async () => {
    model.reply(raiseTries(RETRY), raiseTries(touched));
    await say(page, "apply: fix the retry count in src/retry.ts");
    await expect(button(page, "Apply")).toBeEnabled();
    app.write(RETRY_PATH, touched);
    await press(page, "Apply");
    await expectRepaired();
  });

  await test.step("a plan that is refreshed first needs no repair", async () => {
    model.reply(planReply(), raiseTries(touched));
    await say(page, "fix the retry count in src/retry.ts");
    await expect(button(page, "OK")).toBeVisible();
    app.write(RETRY_PATH, touched);
    await press(page, "Refresh them and go on");
    await expect(preview(page)).toBeVisible();
    expect(model.requests.at(-1)?.prompt).toContain(sha256(touched));
    expect((await traceOf(app, lastStep(page))).error_codes).toEqual([]);
  });
});

test("two misses lead to a fallback, and a suspicion to a question", async ({ page, model, openWithModel }) => {
  const app = await openWithModel();
  const miss = editReply(RETRY_PATH, RETRY, "MAX_TRIES = 4;", "MAX_TRIES = 5;", { anchor: "mayRetry" });
  model.reply(miss, miss, patchReply(RETRY_PATH, RETRY, "export const MAX_TRIES = 3;", "export const MAX_TRIES = 5;"));
  await say(page, "apply: fix the retry count in src/retry.ts");
  await expect(page.getByRole("region", { name: "Attempt 1" })).toContainText(
    /ERR_EDIT_BEFORE_NOT_FOUND.*differs.*Repair:/,
  );
  await expect(page.getByRole("region", { name: "Attempt 2" })).toContainText(
    "Fallback: asked again under protocol v2.",
  );
  await applyPreview(page);
  const raised = RETRY.replace("= 3", "= 5");
  expect(app.read(RETRY_PATH)).toBe(raised);
  expect(await traceOf(app, lastStep(page))).toMatchObject({
    protocol_attempts: ["v3", "v2"],
    protocol_repair_attempt: 1,
    protocol_fallback_reason: "ERR_EDIT_BEFORE_NOT_FOUND",
    protocol_fallback_stage: "apply",
    recovered_by: "fallback",
  });
  await press(lastStep(page), "Save as golden");
  await expect(page.getByRole("link", { name: "Golden passes" })).toBeVisible();
  // The step still knows its golden once its trace has been pruned.
  fs.rmSync(app.path(".papa-yu/traces"), { recursive: true });
  await page.reload();
  await expect(lastStep(page).getByRole("link", { name: /^Golden passes: v3\/001_/ })).toBeVisible();

  model.reply(editReply(RETRY_PATH, raised, "  return tries < MAX_TRIES;", "  // ... rest unchanged"));
  await say(page, "apply: tidy src/retry.ts");
  await expect(button(page, "Repair")).toBeVisible();
  await press(page, "Apply anyway");
  await expect(button(page, "Apply")).toBeEnabled();
  expect(app.read(RETRY_PATH)).toBe(raised);
  await applyPreview(page);
  expect(app.read(RETRY_PATH)).toContain("// ... rest unchanged");
});

test("an ambiguous edit is resolved by clicking a candidate", async ({ page, model, openWithModel }) => {
  const source = "def width():\n    return 0\n\n\ndef height():\n    return 0\n";
  const app = await openWithModel({ files: { "size.py": source } });
  const ambiguous = editReply("size.py", source, "    return 0", "    return 1", { anchor: "def height" });
  model.reply(ambiguous, ambiguous, patchReply("size.py", source, "    return 0", "    return 1"));
  await say(page, "apply: make the height 1 in size.py");
  await expect(lastStep(page)).toContainText("The run failed. Nothing was written.");
  expect((await traceOf(app, lastStep(page))).error_codes).toContain("ERR_EDIT_AMBIGUOUS");

  await expect(button(page, "Use this edit")).toBeDisabled();
  // An editor must have its name from its first moment, since a scan or a screen reader can meet it then.
  const nameless = await page.evaluateHandle(() => {
    const met = new Set<Element>();
    const look = () => {
      for (const box of document.querySelectorAll(".monaco-diff-editor [role=textbox]")) {
        if (!box.getAttribute("aria-label")) met.add(box);
      }
    };
    new MutationObserver(look).observe(document.body, { childList: true, subtree: true });
    return met;
  });
  await page.getByRole("list", { name: "Candidates" }).getByRole("button", { name: "line 6" }).click();
  await expect(page.getByRole("textbox", { name: "size.py, after" })).toBeAttached();
  expect(await nameless.evaluate((met) => met.size)).toBe(0);
  await expectAccessible(page);
  // What was mended is still there after a reload.
  await page.reload();
  await press(page, "Use this edit");
  await applyPreview(page);
  expect(app.read("size.py")).toBe("def width():\n    return 0\n\n\ndef height():\n    return 1\n");
  expect((await traceOf(app, lastStep(page))).goal).toBe("make the height 1 in size.py");
});
