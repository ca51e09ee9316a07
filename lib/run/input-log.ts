import { targetsOf } from "../engine/plan/plan-changes";
import { entryOfText, type Snapshot, type Snapshots } from "../engine/snapshot";
import { explainCode } from "../protocol/error-codes";
import { digestOfJson, sha256 } from "../protocol/sha256";
import { emptyContext } from "./context/context";
import type { InputLog, LoggedCheck, LoggedInput, LoggedSnapshots, LoggedWrite } from "./input-log-schema";
import type { CheckOutcome, RunInput, RunState, WriteOutcome } from "./run-state";

/** A run's inputs so far. Of its context, only the files that its actions target are kept. */
export function inputLogOf(run: RunState): InputLog {
  const targets = new Set(run.attempts.flatMap(({ actions }) => targetsOf(actions ?? []).map(({ path }) => path)));
  const inputs = run.inputs.flatMap((input) => logged(input, targets) ?? []);
  return { format: 2, start: run.start, inputs };
}

/** Ties a golden to the runs that it stands for. The order of keys does not count. */
export function inputDigest(log: object): string {
  return "digest" in log && typeof log.digest === "string" ? log.digest : digestOfJson(log);
}

function logged(input: RunInput, targets: Set<string>): LoggedInput | null {
  switch (input.type) {
    case "context": {
      const files = input.context.files.filter(({ path }) => targets.has(path));
      return { type: "context", files: files.map(({ path, text }) => ({ path, text })) };
    }
    case "reply": {
      const { type, text, kept_actions, shown_whole } = input;
      const shown = Object.entries(shown_whole ?? {}).filter(([path]) => targets.has(path));
      return { type, text, kept_actions, shown_whole: shown_whole && Object.fromEntries(shown) };
    }
    case "no_reply":
      return { type: "no_reply", code: input.code };
    case "files": {
      const { type, snapshots, relative_paths } = input;
      const draft = input.draft && { ...input.draft, snapshots: loggedSnapshots(input.draft.snapshots) };
      return { type, snapshots: loggedSnapshots(snapshots), relative_paths, draft };
    }
    case "written":
      return { type: "written", result: loggedWrite(input.result) };
    case "checked":
      return { type: "checked", check: loggedCheck(input.check) };
    case "discard":
      return { type: "discard" };
    case "prompt":
    case "format_fallback":
      return null;
    default:
      return input;
  }
}

function loggedWrite(result: WriteOutcome): LoggedWrite {
  if (result.status === "applied") return { status: "applied", check: result.check && loggedCheck(result.check) };
  if (result.status === "rolled_back") return { status: "rolled_back", check: loggedCheck(result.check) };
  if (result.status === "stale")
    return { status: "stale", snapshots: loggedSnapshots(result.snapshots), merged: result.merged };
  return { status: "failed", code: result.code };
}

function loggedSnapshots(seen: Snapshots): LoggedSnapshots {
  return Object.fromEntries(Object.entries(seen).map(([path, snapshot]) => [path, loggedSnapshot(snapshot)]));
}

function loggedSnapshot({ entry, link, ...place }: Snapshot): LoggedSnapshots[string] {
  const where = { ...place, ...(link && { link: withoutAbsoluteTarget(link) }) };
  if (entry.type === "text")
    return { ...where, entry: { type: "text", hard_links: entry.hard_links, text: entry.text } };
  if (entry.type !== "folder") return { ...where, entry };
  const items = entry.items.map((item) => (item.type === "link" ? withoutAbsoluteTarget(item) : item));
  return { ...where, entry: { ...entry, items } };
}

/** A run only compares what links say, so a digest serves as well, and tells nothing of the user's machine. */
function withoutAbsoluteTarget<Link extends { target: string }>(link: Link): Link {
  return /^([\\/]|[a-z]:[\\/])/i.test(link.target) ? { ...link, target: `sha256:${sha256(link.target)}` } : link;
}

function loggedCheck({ passed, exit_code, timed_out, cancelled, rewritten }: CheckOutcome): LoggedCheck {
  return { passed, exit_code, timed_out, cancelled, rewritten };
}

/** A logged input as a run takes it. */
export function inputOf(input: LoggedInput): RunInput {
  switch (input.type) {
    case "context":
      // A context only feeds prompts, and a replay builds none.
      return { type: "context", context: emptyContext(), lookups: [] };
    case "no_reply":
      return { ...input, message: explainCode(input.code)?.meaning ?? "" };
    case "files": {
      const draft = input.draft && { ...input.draft, snapshots: snapshotsOf(input.draft.snapshots) };
      return { ...input, snapshots: snapshotsOf(input.snapshots), draft };
    }
    case "written":
      return { type: "written", result: writeOutcomeOf(input.result) };
    case "checked":
      return { type: "checked", check: checkOutcomeOf(input.check) };
    default:
      return input;
  }
}

function writeOutcomeOf(result: LoggedWrite): WriteOutcome {
  if (result.status === "applied") return { ...result, check: result.check && checkOutcomeOf(result.check) };
  if (result.status === "rolled_back") return { ...result, check: checkOutcomeOf(result.check), kept: [] };
  if (result.status === "stale") return { ...result, snapshots: snapshotsOf(result.snapshots) };
  return { ...result, message: explainCode(result.code)?.meaning ?? "" };
}

function checkOutcomeOf(result: LoggedCheck): CheckOutcome {
  return { ...result, command: "", output: "" };
}

function snapshotsOf(stored: LoggedSnapshots): Snapshots {
  return Object.fromEntries(
    Object.entries(stored).map(([path, snapshot]) => {
      const { entry } = snapshot;
      if (entry.type !== "text") return [path, { ...snapshot, entry }];
      const fresh = entryOfText(entry.text);
      return [path, { ...snapshot, entry: fresh.type === "text" ? { ...fresh, hard_links: entry.hard_links } : fresh }];
    }),
  );
}
