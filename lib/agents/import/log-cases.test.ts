// Each fixture is a small invented log in the shape of a real one that was once read wrongly. The results are model-labelled.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { scene } from "../testing/scene";

const FOLDER = path.join(import.meta.dirname, "fixtures/log-cases");
const applied = { outcome: "applied" };
const failed = { outcome: "failed" };
const discarded = { outcome: "discarded", error_code: null, error_codes: [] };
const missOf = (before: string) => ({ ...failed, validated_json: { actions: [{ edits: [{ before }] }] } });

const RESULTS: Record<string, object[]> = {
  "01a": [applied, missOf("fee = 2\n")],
  "01b": [applied, missOf("fee = 2\n")],
  "01c": [applied, missOf("fee = 2\n"), applied],
  "02": [{ usage: { input_tokens: 1000 } }, { usage: { input_tokens: 2000 } }],
  "03": [discarded],
  "04a": [{ cause: "differs", file_text: "partial", error_message: expect.stringContaining("lines 40 to 42") }],
  "04b": [
    { cause: "whitespace", file_text: "partial", error_message: expect.stringMatching(/^`old_string`.*40 to 41/) },
  ],
  "05a": [{ cause: "differs", file_text: "partial" }],
  "05b": [applied, { cause: "garbled" }],
  "05c": [applied, { cause: "differs" }],
  "06": [applied, { cause: "garbled" }],
  "07": [{ ...failed, error_message: expect.stringMatching(/Add File` does not start with `\+`/) }],
  "08": [applied, { ...applied, kinds: ["garbled"] }],
  "09": [{ ...failed, cause: "not_read" }, { ...failed, cause: null }, discarded, discarded],
  "10": [{ cause: "stale", error_message: expect.not.stringMatching(/hash|sha256/i) }],
  "11a": [{ ...failed, error_code: "ERR_EDIT_BEFORE_NOT_FOUND", usage: { input_tokens: 1000 } }],
  "11b": [{ ...applied, agent: { paths: ["a.ipynb"] } }],
  "12": [{ files: [{ path: "src/a.txt" }] }],
  "13": [{ usage: { output_tokens: 900 } }, { usage: null }],
  "14a": [{ ...failed, source: "claude-code", session_id: "s1", agent: { version: "2.1.19", paths: ["a.py"] } }],
  "14b": [{ ...failed, source: "pi", error_code: "ERR_EDIT_BEFORE_NOT_FOUND" }],
  "15": [discarded],
};

test.for(fs.readdirSync(FOLDER))("%s", async (name) => {
  const { read, traces } = scene();
  expect(await read({ path: path.join(FOLDER, name) })).toMatchObject({ unknown_rows: 0 });
  // These logs give all their rows one time, and number their calls in order.
  const ordered = traces().sort((a, b) => String(a.agent?.call_id).localeCompare(String(b.agent?.call_id)));
  expect(ordered).toMatchObject(RESULTS[name.split("-")[0] ?? ""] ?? []);
});
