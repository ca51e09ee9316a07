// A case may hold what no model was ever meant to see: an imported edit of a git-ignored file, or a key in a request.
import { type Snapshots, snapshotAt } from "../engine/snapshot";
import { type Result, refuse, succeed } from "../protocol/result";
import type { Context } from "../run/context/context";
import { createGate, isWithheldFile, WITHHELD_FILE, whyLeftOut, withholdInJson } from "../secrets/gate";
import type { StoredBriefing } from "../traces/trace-of-run";

const NOTHING_TO_SEND = refuse("ERR_BAD_INPUT", `its file may not go to a model: ${WITHHELD_FILE}.`);
const SECRET_REQUEST = refuse("ERR_BAD_INPUT", "its request holds a secret, and nothing else is left of it.");

/** The case less all that the gate for secrets withholds today. The lines of a file are left to its FILE block. */
export function gateCase<Case extends StoredBriefing & { goal: string; files: Snapshots }>(
  one: Case,
  isGenerated: (path: string, isFolder: boolean) => boolean,
): Result<Case> {
  const named = [...one.context.files, ...one.later.files].flatMap(({ path, secrets }) =>
    secrets === "sent" ? path : [],
  );
  const isWithheld = (path: string): boolean =>
    !named.includes(path) &&
    isWithheldFile({ path, generated: snapshotAt(one.files, path)?.generated || isGenerated(path, false) });
  const texts = Object.entries(one.files).flatMap(([path, { entry }]) =>
    "text" in entry ? { path, text: entry.text } : [],
  );
  if (texts.length > 0 && texts.every(({ path }) => isWithheld(path))) return NOTHING_TO_SEND;

  const gate = createGate(texts, named);
  const gated = <Value>(value: Value): Value => withholdInJson(value, (text) => text && gate.text(text));
  const goal = gated(one.goal);
  if (goal.split("\n").every((line) => line.trim() === "" || whyLeftOut(line))) return SECRET_REQUEST;

  const gateContext = ({ files, searches, map, ...rest }: Context): Context => ({
    ...gated(rest),
    map,
    files: files.flatMap((file) => {
      const entry = snapshotAt(one.files, file.path)?.entry;
      if (isWithheld(file.path)) return [];
      // Its hash must be that of the text which the reply will be applied to.
      if (file.secrets !== "withheld" || entry?.type !== "text") return file;
      return { ...file, text: entry.text, sha256: entry.sha256, secrets: undefined };
    }),
    searches: searches.map(({ excerpts, ...search }) =>
      gated({ ...search, excerpts: excerpts?.filter(({ path }) => !isWithheld(path)) }),
    ),
  });
  const history = one.history.map((turn) => {
    const paths = [...turn.diff.matchAll(/^(?:---|\+\+\+) (?:[ab]\/)?(.+)$/gm)].map(([, path = ""]) => path);
    return gated(paths.some((path) => path !== "/dev/null" && isWithheld(path)) ? { ...turn, diff: "" } : turn);
  });
  const files = Object.entries(one.files).map(([path, snapshot]) => [
    path,
    isWithheld(path) ? { ...snapshot, generated: true } : snapshot,
  ]);
  return succeed({
    ...one,
    goal,
    history,
    remark: gated(one.remark),
    files: Object.fromEntries(files),
    context: gateContext(one.context),
    later: gateContext(one.later),
  });
}
