import { expect, test } from "vitest";
import { geminiLog, START } from "../testing/made-up-logs";
import { CWD, FILE, scene } from "../testing/scene";

test("a Gemini CLI log gives each call once, as lines or as one value, with what its loose matching really wrote", async () => {
  const args = { file_path: `${CWD}/src/a.py`, old_string: "def  tax(n):", new_string: "5 def tax(n):" };
  const broken = FILE.replace("def tax", "5 def tax");
  const rows = geminiLog(CWD, "Number it.", [
    { name: "replace", args, resultDisplay: { originalContent: FILE, newContent: broken } },
    {
      name: "replace",
      args: { ...args, file_path: "src/a.py" },
      status: "error",
      response: { error: "Could not find an exact match" },
      timestamp: START + 1,
    },
  ]);
  const output = `${broken}\n\n<hook_context>A note</hook_context>`;
  rows.push(...geminiLog(CWD, "", [{ id: "read", name: "read_file", args, response: { output } }]).slice(2));
  const { tracesOf, read, put } = scene();
  expect(await tracesOf(rows)).toMatchObject([
    {
      source: "gemini-cli",
      goal: "Number it.",
      outcome: "applied",
      file_text: "exact",
      files: [{ path: "src/a.py" }],
      after: broken,
      kinds: ["syntax"],
    },
    { outcome: "failed", before: broken, file_text: "exact" },
  ]);
  const whole = JSON.stringify({ ...rows[0], messages: [rows[1], rows[4], rows[7]] }, null, 2);
  expect(await read({ path: put("old.json", whole) })).toMatchObject({ imported: 0, skipped: 2, unknown_rows: 0 });
});
