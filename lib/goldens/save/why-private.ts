import { posix } from "node:path";
import { isRecord } from "../../protocol/is-record";
import { isDependencyPath } from "../../protocol/paths";
import { secretsOf } from "../../secrets/gate";
import { findSecrets } from "../../secrets/scan";
import { type JsonObject, objectIn } from "../../traces/loose-json";
import type { Trace } from "../../traces/trace-format";
import { shownFiles, withheldTest } from "../../traces/trace-gate";
import { LOCK_FILE } from "../../workspace/read/generated-files";
import type { Workspace } from "../../workspace/workspace";
import { textOfLines } from "../packed-log";

/** A text of a golden, with the file that it is of. */
interface Part {
  text: string;
  path?: string;
  /** As a snapshot said at the time. */
  generated?: boolean;
}

const PRIVATE = "which is git-ignored, generated or a file of credentials";

/** What in a golden should not be committed unasked, and where; never the secret itself. Null if there is nothing. */
export function whyPrivate(workspace: Workspace, trace: Trace, document: JsonObject, own: string[]): string | null {
  const { files, start, inputs } = objectIn(document.replay) ?? {};
  const texts = Object.entries(objectIn(files) ?? {}).map(([name, lines]) => ({
    path: name.replace(/ \(\d+\)$/, ""),
    text: textOfLines(lines) ?? "",
  }));
  const replies = partsOf({ ...document, replay: inputs });

  // A reply may quote any file that the user let the model see.
  const shown = shownFiles(workspace, trace).filter(({ path }) => !isDependencyPath(path));
  const known = [...new Set([...own, ...shown.flatMap(secretsOf)])];

  const isWithheld = withheldTest(workspace);
  // A lock file is generated, but is meant to be committed.
  const isPrivate = ({ path, generated }: Omit<Part, "text">): boolean =>
    path !== undefined && !LOCK_FILE.test(posix.basename(path)) && (generated || isWithheld(path));
  const [held, seen] = [[...texts, ...replies].find(isPrivate), shown.find(isPrivate)];
  if (held) return `${held.path}, ${PRIVATE}`;
  if (seen) return `a reply that may quote ${seen.path}, ${PRIVATE}`;
  for (const { path, text } of texts) {
    const [secret] = findSecrets(text, { path, known });
    if (secret)
      return `what looks like ${secret.kind} in ${path}, line ${text.slice(0, secret.start).split("\n").length}`;
  }
  for (const [place, parts] of Object.entries({ "the request": partsOf(start), "a reply": replies })) {
    const [secret] = parts.flatMap(({ path, text }) => findSecrets(text, { path, known }));
    if (secret) return `what looks like ${secret.kind} in ${place}`;
  }
  return null;
}

/** Each string of a JSON value. A list of lines counts as one, and one in an action or a snapshot is of that file. */
function partsOf(value: unknown, of: Omit<Part, "text"> = {}): Part[] {
  const text = textOfLines(value);
  if (text !== null) return [{ ...of, text }];
  if (Array.isArray(value)) return value.flatMap((item) => partsOf(item, of));
  // A folder's listing has only names and hashes.
  if (!isRecord(value) || value.type === "folder") return [];
  const path = objectIn(value.entry)?.type === "text" ? value.real_path : "kind" in value && value.path;
  const holdsText = ["entry", "content", "patch", "edits"].some((key) => key in value);
  const own = typeof path === "string" && holdsText ? { path, generated: value.generated === true } : of;
  return Object.values(value).flatMap((field) => partsOf(field, own));
}
