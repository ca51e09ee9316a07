import { editsOf } from "../../protocol/action-kinds";
import { pathOf } from "../../protocol/paths";
import type { Action } from "../../protocol/reply";
import { sha256 } from "../../protocol/sha256";
import type { LineRange } from "../failure";
import { replacementsOf } from "../patch/parse-patch";
import type { Origin, OriginNote } from "./origins";

/** What the search needs of a failure, which may come from a stored trace. */
interface FailureLike {
  code: string;
  cause: string | null;
  action_index: number | null;
  edit_index: number | null;
  lines?: LineRange;
}

/** One reply of a session, or one edit call of another agent. */
export interface PastAttempt<Failure extends FailureLike = FailureLike> {
  trace_id: string;
  actions: Action[];
  /** The files that were known at the time, as they were before it. */
  texts: ReadonlyMap<string, string>;
  /** Whether its change is in the files. */
  landed: boolean;
  failures: Failure[];
}

/** An attempt whose failures are to be explained. `shown` has the lines that the model saw, where that is known. */
export interface PresentAttempt<Failure extends FailureLike = FailureLike>
  extends Omit<PastAttempt<Failure>, "landed"> {
  shown?: (path: string) => LineRange[] | null;
}

/** One edit or hunk. Its texts are in the form of `comparable`. */
interface Part {
  action_index: number;
  edit_index: number;
  path: string;
  before: string;
  after: string;
  hasFailed: boolean;
}

interface Search {
  attempt: PresentAttempt;
  miss: Part;
  /** The file as it is, or null if that is not known. */
  file: string | null;
  earlier: PastAttempt[];
}

/** Text that the file lacks. A miss with another cause, such as white space, is explained by that cause. */
const NOT_THERE = new Set(["differs", "absent", "already_applied", "unknown", null]);
const IS_MISS = /NOT_FOUND$|AMBIGUOUS$|^ERR_PATCH_APPLY_FAILED$/;
/** Less than this, such as `return None`, stands in many places by chance. */
const MIN_TELLING_CHARS = 12;
const MAX_EXPLAINED_FAILURES = 20;

/** The attempt's failures, each with its origin where the session's earlier attempts (oldest first) show one. */
export function withOrigins<Failure extends FailureLike>(
  attempt: PresentAttempt<Failure>,
  earlier: PastAttempt[],
): (Failure & Partial<OriginNote>)[] {
  return attempt.failures.map((failure, index) => ({
    ...failure,
    ...(index < MAX_EXPLAINED_FAILURES && originOf(failure, attempt, earlier)),
  }));
}

/** Whether a failure is of a kind that can have an origin, so that a history is worth reading. */
export function mayHaveOrigin({ code, cause }: FailureLike): boolean {
  return IS_MISS.test(code) || cause === "stale" || cause === "already_applied";
}

function originOf(failure: FailureLike, attempt: PresentAttempt, earlier: PastAttempt[]): OriginNote | null {
  const action = attempt.actions[failure.action_index ?? -1];
  if (!action || !mayHaveOrigin(failure)) return null;
  if (failure.cause === "stale") return staleVersion(action, earlier);
  const miss = partsOf(attempt).find(
    (part) => part.action_index === failure.action_index && part.edit_index === (failure.edit_index ?? 0),
  );
  if (!miss || miss.before === "") return null;

  const search = { attempt, miss, file: fileOf(attempt, miss.path), earlier };
  const isNotThere = NOT_THERE.has(failure.cause) && !failure.code.endsWith("AMBIGUOUS");
  if (!isNotThere) return repeat(search);
  const anchor = failure.code === "ERR_EDIT_ANCHOR_NOT_FOUND" && editsOf(action)[miss.edit_index]?.anchor;
  const searches = anchor ? [{ ...search, miss: { ...miss, before: comparable(anchor) } }, search] : [search];
  const firstBy = (find: (each: Search) => OriginNote | null): OriginNote | null =>
    searches.map(find).find(Boolean) ?? null;
  return (
    firstBy(oldVersion) ??
    repeat(search) ??
    firstBy(failedEdit) ??
    firstBy(otherFile) ??
    unseen(miss.path, failure, attempt)
  );
}

function staleVersion(action: Action, earlier: PastAttempt[]): OriginNote | null {
  const path = pathOf(action);
  const hash = "base_sha256" in action ? action.base_sha256?.toLowerCase() : undefined;
  const changer = earlier.findLast(({ landed, texts, actions }) => {
    const text = texts.get(path);
    return landed && text !== undefined && actions.some((other) => pathOf(other) === path) && sha256(text) === hash;
  });
  return note("old_version", `It was written for ${path} as it was before an earlier edit changed it.`, changer);
}

function oldVersion({ attempt, miss, file, earlier }: Search): OriginNote | null {
  const { path, before } = miss;
  const isInFile = file?.includes(before) ?? false;
  const siblings = partsOf(attempt).filter((part) => part.path === path && !part.hasFailed);
  const overtaker = siblings.find((part) => isAbove(part, miss) && quotesRemoved(before, part));
  if (overtaker && (isInFile || file === null)) {
    const message = `It quotes text that edit ${overtaker.edit_index + 1} of the same reply had already changed.`;
    return note("old_version", message, attempt);
  }
  if (isInFile) return null;

  const lost = lostLines(before, file);
  const holders = [
    (old: string) => old.includes(before),
    (old: string) => lost.length > 0 && lost.every((line) => old.includes(line)),
  ];
  for (const holds of holders) {
    // The latest version that has the text is the one that lost it.
    const holder = earlier.findLast((past) => holds(fileOf(past, path) ?? ""));
    if (!holder || file === null) continue;
    const changed = holder.landed && partsOf(holder).some((part) => part.path === path && removesAny(part, before));
    const by = changed ? "an earlier edit changed it" : "a command, a person or an undo changed it";
    return note("old_version", `It quotes ${path} as it was before ${by}.`, holder);
  }
  // Where no version of the file is known, an edit that landed still shows what it took out.
  const remover = earlier.findLast(
    (past) => past.landed && partsOf(past).some((part) => part.path === path && quotesRemoved(before, part, file)),
  );
  return note("old_version", `It quotes ${path} as it was before an earlier edit changed it.`, remover);
}

function repeat({ miss, earlier }: Search): OriginNote | null {
  const isSame = (part: Part): boolean => part.path === miss.path && part.before === miss.before && part.hasFailed;
  const sent = earlier.filter((past) => partsOf(past).some(isSame));
  const times = sent.length === 1 ? "once" : `${sent.length} times`;
  return note("repeat", `The same text was sent ${times} before, and missed then too.`, sent[0]);
}

function failedEdit({ attempt, miss, file, earlier }: Search): OriginNote | null {
  if (file?.includes(miss.before)) return null;
  const lost = lostLines(miss.before, file);
  const brings = ({ path, before, after }: Part): boolean => {
    if (path !== miss.path || before.includes(miss.before)) return false;
    if (after.includes(miss.before)) return true;
    return lost.length > 0 && lost.every((line) => after.includes(line)) && lost.some((line) => !before.includes(line));
  };
  const source = earlier.findLast((past) => partsOf(past).some(brings));
  if (source && !source.landed)
    return note("failed_edit", "It quotes the new text of an earlier edit that never landed.", source);
  const sibling = partsOf(attempt).find((part) => isAbove(part, miss) && part.hasFailed && brings(part));
  if (!sibling) return null;
  return note("failed_edit", `It quotes the new text of edit ${sibling.edit_index + 1}, which failed.`, attempt);
}

function otherFile({ attempt, miss, file, earlier }: Search): OriginNote | null {
  if (miss.before.length < MIN_TELLING_CHARS || file?.includes(miss.before)) return null;
  const looked = new Set([miss.path]);
  for (const past of [attempt, ...earlier.toReversed()]) {
    const hasLanded = "landed" in past && past.landed;
    for (const action of hasLanded ? past.actions : []) {
      if (action.kind === "MOVE_FILE" || action.kind === "DELETE_FILE") looked.add(pathOf(action));
    }
    const parts = past === attempt ? [] : partsOf(past).filter((part) => !part.hasFailed);
    for (const path of new Set([...past.texts.keys(), ...parts.map((part) => part.path)])) {
      if (looked.has(path)) continue;
      const own = parts.filter((part) => part.path === path);
      const isThere = hasLanded && own.some(({ after }) => after.includes(miss.before));
      const isGone = hasLanded && own.some((part) => quotesRemoved(miss.before, part));
      if (isThere || (!isGone && fileOf(past, path)?.includes(miss.before))) {
        return note("other_file", `The text stands in ${path}, not in ${miss.path}.`, past);
      }
      if (past.texts.has(path)) looked.add(path);
    }
  }
  return null;
}

function unseen(path: string, { lines }: FailureLike, attempt: PresentAttempt): OriginNote | null {
  const shown = attempt.shown?.(path);
  const text = attempt.texts.get(path);
  if (!shown || text === undefined) return null;
  if (shown.length === 0) return { origin: "unseen", origin_message: `The model was never shown ${path}.` };
  const { start, end } = lines ?? { start: 1, end: text.trimEnd().split("\n").length };
  let next = start;
  for (const range of shown.toSorted((first, second) => first.start - second.start)) {
    if (range.start <= next) next = Math.max(next, range.end + 1);
  }
  if (next > end) return null;
  const message = lines
    ? `The model was not shown all of lines ${start}-${end} of ${path}, where the nearest passage is.`
    : `The model was shown only part of ${path}, and the text is not from that part.`;
  return { origin: "unseen", origin_message: message };
}

/** Null if there is no attempt to point to. */
function note(origin: Origin, origin_message: string, source: PresentAttempt | undefined): OriginNote | null {
  return source ? { origin, origin_message, origin_trace_id: source.trace_id } : null;
}

/** Whether a text holds something that an edit took out, and that the file has nowhere else. */
function quotesRemoved(text: string, { before, after }: Part, file: string | null = null): boolean {
  if (before === "" || after.includes(before)) return false;
  if (before.includes(text) && !after.includes(text)) return true;
  if (before.length >= MIN_TELLING_CHARS && text.includes(before) && !file?.includes(before)) return true;
  const telling = lostLines(text, file).filter((line) => line.length >= MIN_TELLING_CHARS);
  return telling.some((line) => before.split("\n").includes(line) && !after.includes(line));
}

/** Whether an edit could have been what broke up a text: it rewrites the file, or it touches one of the text's lines. */
function removesAny({ before }: Part, text: string): boolean {
  const isTouched = (old: string): boolean => text.split("\n").some((line) => line.includes(old) || old.includes(line));
  return before === "" || before.split("\n").some(isTouched);
}

/** The lines of a text that the file lacks, if they are enough to go by. */
function lostLines(text: string, file: string | null): string[] {
  const lost = text.split("\n").filter((line) => !file?.includes(line));
  return lost.join("").length >= MIN_TELLING_CHARS ? lost : [];
}

function isAbove(first: Part, second: Part): boolean {
  return (first.action_index - second.action_index || first.edit_index - second.edit_index) < 0;
}

/** A text without its indentation and blank lines, which models seldom recall exactly. */
function comparable(text: string): string {
  // A bare line break is not matched: replacing millions of them by themselves takes hundreds of megabytes.
  return text.replace(/(?<!\s)(?:[^\S\n]+\n\s*|\n\s+)/g, "\n").trim();
}

// Each miss of a session goes through its whole history, so these are worked out once for each attempt.
const knownFiles = new WeakMap<object, Map<string, string>>();
const knownParts = new WeakMap<object, Part[]>();

function fileOf({ texts }: PresentAttempt, path: string): string | null {
  const text = texts.get(path);
  if (text === undefined) return null;
  const files = knownFiles.get(texts) ?? new Map<string, string>();
  const file = files.get(path) ?? comparable(text);
  knownFiles.set(texts, files.set(path, file));
  return file;
}

function partsOf(attempt: PresentAttempt): Part[] {
  const known = knownParts.get(attempt);
  if (known) return known;
  const misses = attempt.failures.filter((failure) => mayHaveOrigin(failure) && failure.cause !== "stale");
  const missed = new Set(misses.map(({ action_index, edit_index }) => `${action_index} ${edit_index ?? 0}`));
  const parts = attempt.actions.flatMap((action, action_index) => {
    const edits = "content" in action ? [{ anchor: "", before: "", after: action.content }] : replacementsOf(action);
    return edits.map(({ anchor, before, after }, edit_index) => ({
      action_index,
      edit_index,
      path: pathOf(action),
      before: comparable(before || (anchor ?? "")),
      after: comparable(after),
      hasFailed: missed.has(`${action_index} ${edit_index}`),
    }));
  });
  knownParts.set(attempt, parts);
  return parts;
}
