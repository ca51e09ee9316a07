// A trace or a golden as a case: its request, and the context and files as they were then.

import { LRUCache } from "lru-cache";
import { entryOfText, type Snapshots, snapshotAt } from "../engine/snapshot";
import { changedByTrace, differingPaths, hashesOf, lastSeen } from "../goldens/expectation";
import { type GoldenFile, readGolden } from "../goldens/golden-files";
import type { Hashes } from "../goldens/golden-format";
import { type Result, refuse, succeed } from "../protocol/result";
import { type Context, type ContextFile, emptyContext } from "../run/context/context";
import { inputOf } from "../run/input-log";
import type { InputLog } from "../run/input-log-schema";
import {
  createGate,
  isWithheldFile,
  WITHHELD_FILE,
  whyLeftOut,
  withholdInJson,
  withholdSecrets,
} from "../secrets/gate";
import { readObject } from "../traces/objects";
import { readBriefing, readInputLog } from "../traces/read-input-log";
import { readTrace } from "../traces/read-trace";
import type { Trace } from "../traces/trace-format";
import type { StoredBriefing } from "../traces/trace-of-run";
import { generatedTest } from "../workspace/read/generated-files";
import type { Workspace } from "../workspace/workspace";
import type { CaseOrigin } from "./experiment";
import { goldenOf } from "./experiment-store";

const NOTHING_TO_SEND = refuse("ERR_BAD_INPUT", `its file may not go to a model: ${WITHHELD_FILE}.`);
const SECRET_REQUEST = refuse("ERR_BAD_INPUT", "its request holds a secret, and nothing else is left of it.");

export interface Case extends StoredBriefing {
  goal: string;
  /** Every path that the run saw, as it first saw it. */
  files: Snapshots;
  /** The object that holds its context; null where none was stored, and the case is partial. */
  briefing: string | null;
  /** Each path that the user's accepted change touched, as it left it; null where none is known. */
  accepted: Hashes | null;
  /** The length of the reply that it got then. */
  replyChars: number;
}

/** Reads cases, and keeps the latest at hand: an experiment needs each for its estimate, and for every run. */
export type CaseReader = (origin: CaseOrigin) => Result<Case>;

const MAX_CACHED_CHARS = 48_000_000;
const USUAL_REPLY_CHARS = 1200;

const NO_REQUEST = refuse("ERR_NOT_FOUND", "no request was recorded, so there is nothing to ask.");
const NO_FILES = refuse("ERR_NOT_FOUND", "none of its files were stored.");
const NO_EDIT = refuse("ERR_BAD_INPUT", "a plan or a search makes no edit. The APPLY run after it is the case.");
const NO_QUESTION = refuse("ERR_BAD_INPUT", "it only took up a draft again, or ran the check. No model was asked.");
const ASKED_NOBODY = ["draft", "check"];

export function cachingCaseReader(workspace: Workspace, experiment: string): CaseReader {
  const cache = new LRUCache<string, Result<Case>>({ maxSize: MAX_CACHED_CHARS });
  const isGenerated = generatedTest(workspace);
  return ({ kind, id }) => {
    const key = `${kind} ${id}`;
    const known = cache.get(key);
    if (known) return known;
    const whole = kind === "trace" ? caseOfTrace(workspace, id) : caseOfGolden(goldenOf(workspace, experiment, id));
    const read = whole.ok ? gateCase(whole.value, isGenerated) : whole;
    const files = read.ok ? Object.values(read.value.files) : [];
    cache.set(key, read, { size: files.reduce((sum, { entry }) => sum + ("text" in entry ? entry.size : 0), 1) });
    return read;
  };
}

function caseOfTrace(workspace: Workspace, id: string): Result<Case> {
  const stored = readTrace(workspace, id);
  if (!stored.ok) return stored;
  const { trace } = stored.value;
  if (trace.mode === "plan" || trace.mode === "online") return NO_EDIT;
  if (trace.goal.trim() === "") return NO_REQUEST;
  const log = trace.input_log ? readInputLog(workspace, trace) : null;
  if (log?.ok === false) return log;
  if (log && ASKED_NOBODY.includes(log.value.start.opening)) return NO_QUESTION;
  const briefing = trace.briefing ? readBriefing(workspace, trace.briefing) : null;
  if (briefing?.ok === false) return briefing;

  const seen = log ? seenIn(log.value) : targetsOf(workspace, trace);
  const files = { ...(briefing && snapshotsOf(briefing.value.later.files)), ...seen };
  Object.assign(files, briefing && snapshotsOf(briefing.value.context.files, files));
  if (!briefing && Object.keys(files).length === 0) return NO_FILES;
  const stated = log?.value.start.goal || trace.goal;
  const goal = isMadeUp(stated, files) && trace.source !== "session" ? loggedPrompt(workspace, trace) : stated;
  if (goal === null) return NO_REQUEST;

  const before = Object.fromEntries(trace.files.map(({ path, sha256_before }) => [path, sha256_before]));
  // An agent writes its edits unasked, and each is only a part of what its request led to.
  const isAccepted = !trace.agent && trace.outcome === "applied" && trace.undone_at === null && trace.files.length > 0;
  return succeed({
    ...(briefing?.value ?? partialBriefing(files)),
    goal,
    files,
    briefing: trace.briefing ?? null,
    accepted: isAccepted && !trace.check?.rewritten.length && standsOn(before, files) ? changedByTrace(trace) : null,
    replyChars: replyCharsOf(log?.value),
  });
}

function caseOfGolden(file: GoldenFile): Result<Case> {
  const golden = readGolden(file);
  if (!golden.ok) return golden;
  if (!golden.value.replay) return NO_FILES;
  const { log, expect } = golden.value.replay;
  if (log.start.mode === "plan") return NO_EDIT;
  if (ASKED_NOBODY.includes(log.start.opening)) return NO_QUESTION;
  const files = seenIn(log);
  const { goal, opening } = log.start;
  if (goal.trim() === "" || (opening !== "ask" && isMadeUp(goal, files))) return NO_REQUEST;
  if (Object.keys(files).length === 0) return NO_FILES;

  const inputs = log.inputs.map(inputOf);
  const before = hashesOf(lastSeen(inputs));
  const wasRewritten = inputs.some(
    (input) => input.type === "written" && "check" in input.result && input.result.check?.rewritten.length,
  );
  const changed = differingPaths(expect.files, before).map((name) => [name, expect.files[name] ?? null]);
  const isAccepted = expect.outcome === "applied" && !wasRewritten && standsOn(before, files);
  const accepted = isAccepted ? Object.fromEntries(changed) : null;
  return succeed({ ...partialBriefing(files), goal, files, briefing: null, accepted, replyChars: replyCharsOf(log) });
}

/** An imported edit that came with no request is given this one. */
function isMadeUp(goal: string, files: Snapshots): boolean {
  const [, path] = /^Edit (.*?)(, |$)/s.exec(goal) ?? [];
  return path !== undefined && snapshotAt(files, path) !== undefined;
}

/** The prompt that an import brought along says what was wanted. */
function loggedPrompt(workspace: Workspace, { attempts: [first] }: Trace): string | null {
  const prompt = first?.prompt ? readObject(workspace, first.prompt) : null;
  return prompt?.ok && prompt.value.trim() !== "" ? prompt.value : null;
}

/** Whether a change was made to these very files. One that was made after they had changed can't be matched. */
function standsOn(before: Hashes, files: Snapshots): boolean {
  const hashes = hashesOf(files);
  return Object.entries(before).every(([path, hash]) => (Object.hasOwn(hashes, path) ? hashes[path] : null) === hash);
}

/** Each path as the log first has it. */
function seenIn({ inputs }: InputLog): Snapshots {
  const looked = lastSeen(inputs.map(inputOf).reverse());
  const shown = inputs.flatMap((input) => (input.type === "context" ? input.files : [])).reverse();
  return { ...looked, ...snapshotsOf(shown, looked) };
}

function targetsOf(workspace: Workspace, { attempts: [first] }: Trace): Snapshots {
  const texts = (first?.targets ?? []).map(({ path, sha256 }) => ({ path, read: readObject(workspace, sha256) }));
  return snapshotsOf(texts.flatMap(({ path, read }) => (read.ok ? { path, text: read.value } : [])));
}

/** Files that a model was shown, each in the place that `known` gives it. */
function snapshotsOf(shown: { path: string; text: string }[], known: Snapshots = {}): Snapshots {
  return Object.fromEntries(
    shown.map(({ path, text }) => {
      const { entry, real_path = path } = snapshotAt(known, path) ?? {};
      const isThatFile =
        entry?.type === "text" && (entry.text === text || withholdSecrets(entry.text, { path }) === text);
      return [path, { real_path, entry: isThatFile ? entry : entryOfText(text) }];
    }),
  );
}

/** The edited files, as if the user had asked for them by name. */
function partialBriefing(snapshots: Snapshots): StoredBriefing {
  const files = Object.entries(snapshots).flatMap(([path, { entry }]): ContextFile[] =>
    entry.type === "text" ? [{ path, sha256: entry.sha256, text: entry.text, origin: "named", ranges: [] }] : [],
  );
  const context: Context = { ...emptyContext(), files };
  return { context, later: emptyContext(), history: [], remark: null };
}

function replyCharsOf(log: InputLog | undefined): number {
  const reply = log?.inputs.findLast((input) => input.type === "reply");
  return reply?.text.length ?? USUAL_REPLY_CHARS;
}

/**
 * The case less all that the gate for secrets withholds today, such as an imported edit of a git-ignored file, or a key
 * in a request. The lines of a file are left to its FILE block.
 */
function gateCase(one: Case, isGenerated: (path: string, isFolder: boolean) => boolean): Result<Case> {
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
