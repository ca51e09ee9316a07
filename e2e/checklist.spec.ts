// The five conditions of done of papa-yu's EDIT_FILE checklist, on a copy of a real package.
import fs from "node:fs";
import path from "node:path";
import { sha256 } from "../lib/protocol/sha256";
import { editReply, planReply } from "../lib/run/testing/replies";
import { applyPreview, button, lastStep, press, preview, say, test, traceOf } from "./support/session";
import { expect } from "./support/test";

const PACKAGE = path.join(import.meta.dirname, "../node_modules/commander");
const FILE = "lib/command.js";

test("the checklist, from a plan to passing goldens", async ({ page, model, openWithModel }) => {
  test.slow();
  const app = await openWithModel({
    files: {},
    prepare: (served) => fs.cpSync(PACKAGE, served.path(""), { recursive: true }),
    env: {
      PAPAYU_TRACE: "1",
      PAPAYU_PROTOCOL_VERSION: "3",
      PAPAYU_LLM_STRICT_JSON: "1",
      PAPAYU_MEMORY_AUTOPATCH: "0",
      PAPAYU_NORMALIZE_EOL: "lf",
      PAPAYU_CHECK_COMMAND: `node --check ${FILE}`,
    },
  });
  const original = app.read(FILE);
  const replace = (before: string, after: string, anchor: string) =>
    editReply(FILE, app.read(FILE), before, after, { anchor });
  const saveGolden = async () => {
    await press(lastStep(page), "Save as golden");
    await expect(lastStep(page).getByRole("link", { name: "Golden passes" })).toBeVisible();
  };

  await test.step("1. v3 gives a plan with no actions, and then EDIT_FILE", async () => {
    model.reply(
      planReply(`In ${FILE}, at the anchor constructor(name).`),
      replace("this._allowUnknownOption = false;", "this._allowUnknownOption = true;", "constructor(name) {"),
    );
    await say(page, `plan: исправь ${FILE}: разреши неизвестные опции`);
    await expect(button(page, "OK")).toBeVisible();
    expect(await traceOf(app, lastStep(page))).toMatchObject({ mode: "plan", validated_json: { actions: [] } });
    await say(page, "да");
    await expect(button(page, "Apply")).toBeEnabled();
    expect(model.requests[1].body.response_format?.type).toBe("json_schema");
    expect(model.requests[1].prompt).toContain(`FILE[${FILE}] (sha256=${sha256(original)}):\n${original}`);
    expect((await traceOf(app, lastStep(page))).validated_json).toMatchObject({ actions: [{ kind: "EDIT_FILE" }] });
  });

  await test.step("2. the preview shows the diff, and Apply writes it", async () => {
    await expect(preview(page).locator(".monaco-diff-editor")).toContainText(/_allowUnknownOption\s=\strue/);
    expect(app.read(FILE)).toBe(original);
    await applyPreview(page);
    expect(app.read(FILE)).toBe(
      original.replace("this._allowUnknownOption = false;", "this._allowUnknownOption = true;"),
    );
    const { trace_id, files, check } = await traceOf(app, lastStep(page));
    const size = Buffer.byteLength(original);
    expect([files, check]).toMatchObject([[{ bytes_before: size, bytes_after: size - 1 }], { passed: true }]);
    for (const event of ["LLM_REQUEST_SENT", "LLM_RESPONSE_OK", "PREVIEW_READY", "APPLY_SUCCESS"]) {
      expect(app.log).toContain(`[${trace_id}] ${event}`);
    }
    await saveGolden();
  });

  const rename = (from: number) => replace(`// revision ${from}`, `// revision ${from + 1}`, "// revision");

  await test.step("3. a base mismatch is caught, and repaired with the injected hash", async () => {
    model.reply(planReply(), replace("class Command", "class Order", "class Command"), () => rename(1));
    await say(page, `fix ${FILE} once more`);
    await expect(button(page, "OK")).toBeVisible();
    app.write(FILE, `// revision 1\n${app.read(FILE)}`);
    await press(page, "OK");
    await applyPreview(page);
    expect(app.read(FILE)).toMatch(/^\/\/ revision 2\n/);
    expect(await traceOf(app, lastStep(page))).toMatchObject({
      error_codes: ["ERR_EDIT_BASE_MISMATCH"],
      protocol_repair_attempt: 0,
      repair_injected_sha256: true,
      repair_injected_paths: [FILE],
    });
    await saveGolden();
  });

  await test.step("4. a bad anchor, a bad before and an ambiguous one each give their code", async () => {
    const misses = [
      ["ERR_EDIT_ANCHOR_NOT_FOUND", "this.commands = [];", "function thatIsNotThere("],
      ["ERR_EDIT_BEFORE_NOT_FOUND", "exports.Command = Command;", "// revision"],
      ["ERR_EDIT_AMBIGUOUS", " = [];", "constructor(name) {"],
    ];
    for (const [index, [code, before, anchor]] of misses.entries()) {
      model.reply(replace(before, "x", anchor), rename(index + 2));
      await say(page, `apply: next revision of ${FILE}`);
      await expect(lastStep(page)).toContainText(code);
      await applyPreview(page);
      const { trace_id, error_codes } = await traceOf(app, lastStep(page));
      expect(error_codes).toEqual([code]);
      expect(app.log).toContain(`[${trace_id}] VALIDATION_FAILED code=${code}`);
      await saveGolden();
    }
    await page.goto(app.link("/traces?q=ERR_EDIT_"));
    await expect(page.locator("tr[data-trace]")).toHaveCount(4);
  });

  await test.step("5. the goldens of these runs pass", async () => {
    expect(fs.readdirSync(app.path("docs/golden_traces/v3")).map((name) => name.slice(0, 4))).toEqual([
      "001_",
      "002_",
      "003_",
      "004_",
      "005_",
    ]);
    const { stdout } = await app.cli(["golden", "test", "--json"]);
    expect(JSON.parse(stdout)).toMatchObject({ passed: 5, failed: 0, results: Array(5).fill({ kind: "replay" }) });
  });
});
