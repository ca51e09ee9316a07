import { describe, expect, test } from "vitest";
import { parseReply } from "../protocol/parse-reply";
import applyCases from "./fixtures/apply.json";
import damageCases from "./fixtures/damage.json";
import diagnoseCases from "./fixtures/diagnose.json";
import refactorCases from "./fixtures/refactor.json";
import { describeChanges } from "./plan/describe-changes";
import { filesAfter, plan } from "./testing/in-memory";

const contentOf = (file) => (file?.base64 ? Buffer.from(file.base64, "base64") : (file?.text ?? file));
const contentsOf = (files) => Object.fromEntries(Object.entries(files).map(([path, file]) => [path, contentOf(file)]));
// Links, and names that only resemble those on disk, need a real disk: the command's tests run those cases.
const needsNoDisk = ({ id, files }) =>
  !/^nfd-|^path-b-prefix/.test(id) && Object.values(files).every((file) => typeof file.link !== "string");

describe.each([
  ["apply.json", applyCases],
  ["diagnose.json", diagnoseCases],
  ["refactor.json", refactorCases],
  ["damage.json", damageCases.filter(({ flags }) => !flags?.includes("--strict"))],
])("%s", (_name, cases) => {
  test.each(cases.filter(needsNoDisk))("$id: $why", ({ files, reply, flags = [], env = {}, expect: wanted }) => {
    const protocol = flags.includes("--protocol") ? Number(flags[flags.indexOf("--protocol") + 1]) : 3;
    const parsed = parseReply(typeof reply === "string" ? reply : JSON.stringify(reply), protocol);
    if (!parsed.ok) return expect(parsed.code).toBe(wanted.code);

    const { code, changes, failures, snapshots } = plan(parsed.value.actions, contentsOf(files), {
      protocol,
      normalizeEol: env.PAPAYU_NORMALIZE_EOL === "lf",
      force: flags.includes("--force"),
      fix: flags.includes("--fix"),
    });
    expect(code).toBe(wanted.code);
    if (!flags.includes("--dry-run")) {
      const written = filesAfter({ changes, snapshots });
      expect(written).toEqual(contentsOf(wanted.files ?? {}));
    }
    if (wanted.cause) expect(failures[0].cause).toBe(wanted.cause);
    if (wanted.failed_edits) expect(failures.map((failure) => failure.edit_index)).toEqual(wanted.failed_edits);
    if (wanted.diff_lacks) expect(describeChanges(changes, snapshots)[0].diff).not.toContain(wanted.diff_lacks);
  });
});
