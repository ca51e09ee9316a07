// Reads the header of a one-file patch: all that stands above its first hunk. Models mix git's headers, the
// `*** Begin Patch` envelope, Markdown fences and prose, and often leave out `@@`. For example:
//
//   0  Here is the fix:                  prose: skipped, as it could not be a change
//   1  ```diff                           a frame: skipped
//   2  diff --git a/old.py b/new.py      a frame; a second one would start another file, and is refused
//   3  rename from old.py                path: "old.py"
//   4  rename to new.py                  to: "new.py"
//   5  --- a/old.py                      labels: ["a/old.py", "b/new.py"]. Only its partner on the next line
//   6  +++ b/new.py                      tells a label from the removal of a line that starts with "-- ".
//   7  -tries = 3                        bodyRow: 7. Signed lines below the last header are a hunk, even with
//   8  +tries = 5                        no `@@`. Above a header they are refused, since skipping them would
//   9  ```                               lose a change.
import { normalizePath } from "../../protocol/paths";
import { type Refusal, type Result, refuse, succeed } from "../../protocol/result";
import { shorten } from "../../protocol/unicode";
import { viewOf } from "../text/file-text";

/** What the rows above a patch's first hunk say about its file. */
export interface PatchHead {
  effect: "update" | "create" | "delete";
  /** The names in `---` and `+++`, as written. `/dev/null` is not among them. */
  labels: string[];
  /** The name in a `diff --git` or `Index:` row, which counts only where no other header gives one. */
  title: string | null;
  /** The path in `rename from` or in an envelope's `File:` row. */
  path: string | null;
  /** The path in `rename to` or `*** Move to:`. */
  to: string | null;
  isExecutable: boolean;
  /** The index of the first row of the first hunk; null if there is none. */
  bodyRow: number | null;
}

export const FENCE = /^(?:`{3,}|~{3,})[^`]*$/;
export const ENVELOPE_FILE = /^\*\*\* (Add|Update|Delete) File:(.*)$/;
const ENVELOPE_EFFECTS = { Add: "create", Update: "update", Delete: "delete" } as const;
const FRAME_ROW =
  /^(?:\*\*\* (?:Begin|End) Patch|diff -|Index: |={10,}$|index [0-9a-f]+\.\.|(?:dis)?similarity index )/;
const BEYOND_TEXT =
  /^(?:old mode \d|new mode \d|new file mode 1[26]0000|copy (?:from|to) |GIT binary patch|Binary files .* differ)/;
/** Prose around a patch may have a list, or a rule. */
const BULLET_OR_RULE = /^(?:- \S|-{2,}\s*$)/;
const LABEL = /^(---|\+\+\+)(?: |$|(?=[ab]\/))/;
const TITLE = /^(?:diff --git a\/(.+) b\/\1|Index: (.+))$/;
const VERSION_FOLDER = /^(?:old|new|orig(?:inal)?|modified|before|after)\//;
const GIT_ESCAPES: Record<string, string> = { t: "\t", n: "\n" };

/** What tells one version of a file from another: `x.py.orig`, `x_old.py`, `Original x.py`, `x.py (after)`. */
export const VERSION_MARK =
  /(?:\.(?:orig|bak|old|new|tmp)|~| \(.*\))$|[-_.](?:old|new|orig(?:inal)?|modified|fixed)(?=\.\w+$)|^(?:old|new|original|modified):? /i;

/**
 * Reads no further than the first `@@`, so it is cheap however long the patch is.
 * @param path The file that the patch is sent for, where that is known.
 */
export function readHead(patch: string, path?: string): Result<PatchHead> {
  const firstMark = patch.search(/^\uFEFF?@@/m);
  const rows = viewOf(firstMark < 0 ? patch : patch.slice(0, firstMark)).split("\n");
  const head: PatchHead = {
    effect: "update",
    labels: [],
    title: null,
    path: null,
    to: null,
    isExecutable: false,
    bodyRow: null,
  };
  // The index of the first row below the last header so far.
  let below = 0;
  let files = 0;
  const withBodyAt = (bodyRow: number | null): Result<PatchHead> => {
    const git = rows.find((row) => row.startsWith("diff --git "));
    const labels = head.labels.length > 0 ? head.labels : (/ (a\/.+) (b\/.+)$/.exec(git ?? "")?.slice(1) ?? []);
    return succeed({ ...head, ...(git !== undefined && impliedMove({ ...head, labels }, path)), bodyRow });
  };
  const bodyBelow = (): Result<PatchHead> => withBodyAt(rows.findIndex((row, at) => at >= below && row !== ""));
  for (const [at, row] of rows.entries()) {
    if (BEYOND_TEXT.test(row)) return badRow(rows, at, "asks for more than a change of text; do that by hand");
    if (ENVELOPE_FILE.test(row) || row.startsWith("diff --git ")) files += 1;
    if (isClosing(row) && files + head.labels.length > 0 && isBody(rows.slice(below, at), head)) return bodyBelow();
    if (!readRow(head, rows, at) && !FENCE.test(row) && !FRAME_ROW.test(row)) continue;
    if (files > 1 || head.labels.length > 2) return secondFile(at);
    const skipped = rows.slice(below, at).findIndex(isChange);
    if (skipped >= 0) return badRow(rows, below + skipped, "is a change above the headers");
    below = at + 1;
  }
  const rest = rows.slice(below);
  const hasEnded = firstMark < 0 && isClosing(rows[below - 1] ?? "") && !rest.some(isChange);
  if ((firstMark >= 0 || files + head.labels.length > 0) && !hasEnded && isBody(rest, head)) return bodyBelow();
  return withBodyAt(firstMark < 0 ? null : rows.length - 1);
}

/**
 * `git apply` moves a file whose two names differ, even with no `rename to`. But `git diff --no-index x x.new` writes
 * the same header for two versions of one file, and a patch that is sent for another path does not move that one.
 */
function impliedMove(head: PatchHead, sentFor: string | undefined): Pick<PatchHead, "path" | "to"> | null {
  const [path, to] = head.labels.map((label) => label.replace(/^[ab]\//, ""));
  if (head.to !== null || head.effect !== "update" || path === undefined || to === undefined) return null;
  const [older, newer] = namesIn(head).map((name) => name.replace(VERSION_MARK, "").replace(VERSION_FOLDER, ""));
  if (older === newer || /^\/?(?:tmp|dev|proc)\//.test(to)) return null;
  const own = normalizePath(sentFor ?? path);
  return own.ok && own.value === path ? { path, to } : null;
}

/**
 * Whether rows with no `@@` above them are a hunk, and not prose. Any text under the headers of a new or moved file
 * counts: were it passed over, the headers alone would apply.
 */
function isBody(rows: string[], { effect, to }: PatchHead): boolean {
  const filled = rows.filter((row) => row.trim() !== "" && !row.startsWith("*** End of File"));
  if (effect === "create" || to !== null) return filled.length > 0;
  return filled.some(isChange) || (filled.some(isSigned) && filled.every((row) => /^[-+ ]/.test(row)));
}

/** The paths that a patch's headers give for its file, without a diff's prefixes. */
export function namesIn({ labels, path, title }: PatchHead): string[] {
  if (path !== null) return [path];
  if (labels.length === 0 && title !== null) return [title];
  const [older = [], newer = []] = labels.map((label) => label.split("/"));
  const tails = [older, newer].map((segments) => segments.slice(1).join("/"));
  // `diff -ru old new` names one file under two roots.
  const hasTwoRoots = labels.length === 2 && older[0] !== newer[0] && tails[0] === tails[1] && tails[0] !== "";
  return hasTwoRoots ? tails : labels.map((label) => label.replace(/^[ab]\//, ""));
}

/** Whether a row outside every hunk would change the file if it were inside one. */
export function isChange(row: string): boolean {
  return isSigned(row) && !BULLET_OR_RULE.test(row);
}

/** Whether a row ends the fence or the envelope that a patch stands in. */
export function isClosing(row: string): boolean {
  return /^(?:`{3,}|~{3,}|\*\*\* End Patch(?: \*\*\*)?)\s*$/.test(row);
}

export function notUnified(message: string): Refusal {
  return refuse("ERR_PATCH_NOT_UNIFIED", message);
}

export function badRow(rows: string[], at: number, what: string): Refusal {
  return notUnified(`Line ${at + 1} of the patch, ${JSON.stringify(shorten(rows[at] ?? "", 60))}, ${what}.`);
}

export function secondFile(at: number): Refusal {
  return notUnified(`Line ${at + 1} of the patch starts a second file; give each file an action of its own.`);
}

function isSigned(row: string): boolean {
  return row.startsWith("+") || row.startsWith("-");
}

/** A removed "-- x" looks like a label too, so a label must stand beside its partner or right above the first `@@`. */
function isLabel(rows: string[], at: number, head: PatchHead): boolean {
  if (head.effect === "create" && head.path !== null) return false;
  const [above, next] = [rows[at - 1] || rows[at - 2], rows[at + 1] || rows[at + 2]];
  const [markAbove, mark, nextMark] = [above, rows[at], next].map((row = "") => LABEL.exec(row)?.[1]);
  if (mark === undefined) return false;
  if (nextMark !== undefined && nextMark !== mark) return true;
  // Below a whole pair, a `---` is a removed line.
  if (markAbove !== undefined && markAbove !== mark && (mark === "+++" || head.labels.length === 1)) return true;
  return at >= rows.length - 3 && at < rows.length - 1 && !next && head.labels.length === 0 && !above?.startsWith(" ");
}

/** Notes what a header row says. False for any other row. */
function readRow(head: PatchHead, rows: string[], at: number): boolean {
  const row = rows[at] ?? "";
  const [, verb, path = ""] = ENVELOPE_FILE.exec(row) ?? [];
  const [, key, value = ""] =
    /^(rename from|rename to|\*\*\* Move to:|new file mode|deleted file mode) (.*)$/.exec(row) ?? [];
  const [, gitName, indexName] = TITLE.exec(row) ?? [];
  head.title = gitName ?? indexName ?? head.title;
  if (verb === "Add" || verb === "Update" || verb === "Delete") {
    head.effect = ENVELOPE_EFFECTS[verb];
    head.path = path.trim();
  } else if (key === "rename from") head.path = unquoted(value);
  else if (key === "rename to" || key === "*** Move to:") head.to = unquoted(value);
  else if (key === "deleted file mode") head.effect = "delete";
  else if (key === "new file mode") {
    head.effect = "create";
    head.isExecutable = value.trim().endsWith("755");
  } else if (isLabel(rows, at, head)) {
    const name = unquoted(row.replace(LABEL, "").replace(/\t.*| \d{4}-\d\d-\d\d[ T].*/, ""));
    const isRepeated = head.labels.length >= 2 && head.labels.includes(name);
    if (/^(?:[ab]?\/)?dev\/null$/.test(name)) head.effect = row.startsWith("-") ? "create" : "delete";
    else if (name !== "" && !isRepeated) head.labels.push(name);
  } else return false;
  return true;
}

/** Git quotes a name that is not plain ASCII, and writes its bytes in octal. */
function unquoted(written: string): string {
  const name = written.trim();
  if (!/^".*"$/.test(name)) return name;
  return name.slice(1, -1).replace(/((?:\\[0-7]{3})+)|\\(.)/g, (_, octal: string | undefined, key: string) => {
    if (octal === undefined) return GIT_ESCAPES[key] ?? key;
    const bytes = octal.split("\\").slice(1);
    return new TextDecoder().decode(Uint8Array.from(bytes, (digits) => Number.parseInt(digits, 8)));
  });
}
