import type { Action } from "../../protocol/reply";
import { type Result, succeed } from "../../protocol/result";
import { splitLines } from "../text/lines";
import { parsePatch, textAddedBy } from "./parse-patch";
import { ENVELOPE_FILE, isClosing, namesIn, notUnified } from "./patch-head";

/**
 * A patch of any number of files as actions: a `*** Begin Patch` envelope, or a unified diff. Paths are as written,
 * and no action has a hash. A patch that also moves its file gives two actions, both under the old path.
 */
export function actionsOfPatch(patch: string): Result<Action[]> {
  const actions: Action[] = [];
  for (const section of sectionsOf(splitLines(patch))) {
    const parsed = parsePatch(section.join(""));
    if (!parsed.ok) return parsed;
    const { head, hunks } = parsed.value;
    // With one root stripped, the newer name is the file's own also in `diff -u x.orig x`.
    const path = namesIn(head).at(-1);
    if (!path) return notUnified("The patch does not name its file; start it with `---` and `+++`.");
    const content = head.effect === "create" ? textAddedBy(hunks) : null;
    if (content !== null) actions.push({ kind: "CREATE_FILE", path, content });
    else if (head.effect === "delete") actions.push({ kind: "DELETE_FILE", path });
    else if (head.bodyRow !== null) {
      const rows = section.slice(head.bodyRow);
      const end = rows.findIndex(isClosing);
      const body = (end < 0 ? rows : rows.slice(0, end)).join("");
      actions.push({ kind: "PATCH_FILE", path, patch: body.startsWith("@@") ? body : `@@\n${body}` });
    }
    if (head.to !== null) actions.push({ kind: "MOVE_FILE", path, to: head.to });
  }
  return succeed(actions);
}

/** Each file's rows. What stands above the first file goes with it. */
function sectionsOf(rows: string[]): string[][] {
  const isEnvelopeFile = (row: string): boolean => ENVELOPE_FILE.test(row.trimEnd());
  const isEnvelope = rows.some(isEnvelopeFile);
  const starts: number[] = [];
  let isInHead = false;
  for (const [at, row] of rows.entries()) {
    const hasLabels = row.startsWith("--- ") && rows[at + 1]?.startsWith("+++ ") && rows[at + 2]?.startsWith("@@");
    const opensHead = /^(?:diff -|Index: )/.test(row);
    const opensFile = row.startsWith("diff --git ") || (!isInHead && (opensHead || hasLabels));
    if (isEnvelope ? isEnvelopeFile(row) : opensFile) starts.push(at);
    isInHead = opensHead || (isInHead && !row.startsWith("@@"));
  }
  return [0, ...starts.slice(1)].map((start, index) => rows.slice(start, starts[index + 1]));
}
