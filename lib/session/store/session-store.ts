// Sessions can cause writes, so they are kept under the home folder, where no clone can plant one.

import path from "node:path";
import { LRUCache } from "lru-cache";
import { processWide } from "../../protocol/process-wide";
import { type Result, refuse, succeed } from "../../protocol/result";
import { type Doubt, outcomeOf, type RunState } from "../../run/run-state";
import { isLarge } from "../../runner/large-runs";
import { namesIn } from "../../system/list-folder";
import { readStoredJson, type StoredFormat, storedFormat, writeStoredJson } from "../../system/stored-json";
import { sessionsFolder } from "../../traces/disk-use";
import type { Run } from "../../traces/trace-of-run";
import { upgradeRunState } from "../../traces/upgrade-input-log";
import { stampOf, statsAt } from "../../workspace/read/stamp";
import type { Workspace } from "../../workspace/workspace";
import { announceChange } from "../moves/jobs";
import { type SessionRecord, type Step, sessionRecordSchema, stepSchema } from "./session";
import { longTextsOf, STEP_TEXTS } from "./step-texts";

const ID = /^(online_)?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const NO_SUCH_SESSION = refuse("ERR_NOT_FOUND", "This workspace has no such session.");
const MAX_CACHED_CHARS = 128_000_000;
/** Parsed JSON takes several times the room of its file. */
const CHARS_PER_STORED_BYTE = 8;

const SESSION_FORMAT = storedFormat({ upgrades: [], schema: () => sessionRecordSchema });

/** Formats 2 and 3 differ only in their packing: 2 has a table of long texts, and 3 keeps the longest in files. */
export const STEP_FORMAT = storedFormat({
  upgrades: [(step) => step, (step) => step, stepWithDraft],
  schema: () => stepSchema,
  packing: STEP_TEXTS,
});

type CachedStep = { step: Step; stamp: number };
/** By file. Each move and each view takes all of a session's steps, of which only the latest changes. */
const cachedSteps = processWide("steps", () => new LRUCache<string, CachedStep>({ maxSize: MAX_CACHED_CHARS }));

export function sessionFile(workspace: Workspace, sessionId: string, name: string): string {
  return path.join(sessionsFolder(workspace), sessionId, `${name}.json`);
}

export function readSessionRecord(workspace: Workspace, id: string): Result<SessionRecord> {
  if (!ID.test(id)) return NO_SUCH_SESSION;
  return readNamed(sessionFile(workspace, id, "session"), SESSION_FORMAT, id) ?? NO_SUCH_SESSION;
}

/** Every session that can be read, the latest first. */
export function listSessionRecords(workspace: Workspace): SessionRecord[] {
  return namesIn(sessionsFolder(workspace))
    .map((id) => readSessionRecord(workspace, id))
    .flatMap((read) => (read.ok ? [read.value] : []))
    .sort((first, second) => second.updated_at.localeCompare(first.updated_at));
}

export function writeSessionRecord(workspace: Workspace, session: SessionRecord & { steps?: Step[] }): Result<void> {
  const { steps: _, ...record } = { ...session, updated_at: new Date().toISOString() };
  announceChange(record.id);
  return writeStoredJson(sessionFile(workspace, record.id, "session"), SESSION_FORMAT, record);
}

/** A step is read again only when its file has changed. Its callers share one object, and must not change it. */
export function readStep(workspace: Workspace, sessionId: string, id: string): Result<Step> {
  if (!ID.test(sessionId) || !ID.test(id)) return NO_SUCH_SESSION;
  const file = sessionFile(workspace, sessionId, id);
  // Taken first, so that a change made during the reading is found next time.
  const stats = statsAt(file);
  const known = cachedSteps.get(file);
  if (stats && known?.stamp === stampOf(stats)) return succeed(known.step);
  const read = readNamed(file, STEP_FORMAT, id) ?? refuse("ERR_NOT_FOUND", `The session has no step ${id}.`);
  if (!read.ok) return read;
  if (read.value.type === "run") read.value.run.state.doubts ??= doubtsInWords(read.value.run.state);
  rememberStep(file, read.value, stats);
  return read;
}

export function writeStep(workspace: Workspace, sessionId: string, step: Step): Result<void> {
  const file = sessionFile(workspace, sessionId, step.id);
  cachedSteps.delete(file);
  announceChange(sessionId);
  const written = writeStoredJson(file, STEP_FORMAT, step);
  if (written.ok && step.type === "run" && isLarge(step.run.state)) rememberStep(file, step);
  return written;
}

/** Says that a file holds this very step. Reading a large one back would mean unpacking its texts and diffing them. */
export function rememberStep(file: string, step: Step, stats = statsAt(file)): void {
  if (!stats) return;
  const size = [...longTextsOf(step)].reduce((sum, text) => sum + text.length, stats.size * CHARS_PER_STORED_BYTE);
  cachedSteps.set(file, { step, stamp: stampOf(stats) }, { size });
}

/** Null if there is no such file. The id inside decides where it is written again, so it must be the one in its name. */
function readNamed<T extends { id: string }>(file: string, format: StoredFormat<T>, id: string): Result<T> | null {
  const read = readStoredJson(file, format);
  if (!read.ok || !read.value) return read.ok ? null : read;
  return read.value.id === id
    ? succeed(read.value)
    : refuse("ERR_UNREADABLE", `${file} is malformed. Mend or remove it.`);
}

/** Before there were drafts, a preview that was discarded in any way was gone. */
function stepWithDraft(stored: Record<string, unknown>): Record<string, unknown> {
  if (stored.type !== "run") return stored;
  const run = stored.run as Run;
  return {
    ...stored,
    ends_draft: run.state.preview !== null && outcomeOf(run.state) === "discarded",
    run: { ...run, state: upgradeRunState(run.state) },
  };
}

/** A run that was stored before doubts were listed has only their wording of that time. */
function doubtsInWords({ warnings, preview }: RunState): Doubt[] {
  return [...warnings, ...(preview?.changes ?? []).flatMap((change) => change.warnings)].flatMap((message): Doubt[] => {
    if (message.startsWith("The server read")) return [{ kind: "cut_prompt", message }];
    if (message.startsWith("This reply leaves out")) return [{ kind: "left_out", message }];
    return /model (has not seen|saw only)/.test(message) ? [{ kind: "unseen", message }] : [];
  });
}
