// Sessions can cause writes, so they are kept under the home folder, where no clone can plant one.

import path from "node:path";
import { type Result, refuse, succeed } from "../../protocol/result";
import { namesIn } from "../../system/list-folder";
import { readStoredJson, type StoredFormat, writeStoredJson } from "../../system/stored-json";
import { sessionsFolder } from "../../traces/disk-use";
import type { Workspace } from "../../workspace/workspace";
import type { SessionRecord, Step } from "./session";
import { doubtsInWords, SESSION_FORMAT, STEP_FORMAT } from "./session-formats";
import { cachedStep, forgetStep } from "./step-cache";

const ID = /^(online_)?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const NO_SUCH_SESSION = refuse("ERR_NOT_FOUND", "This workspace has no such session.");

const fileOf = (workspace: Workspace, sessionId: string, name: string): string =>
  path.join(sessionsFolder(workspace), sessionId, `${name}.json`);

export function readSessionRecord(workspace: Workspace, id: string): Result<SessionRecord> {
  if (!ID.test(id)) return NO_SUCH_SESSION;
  const read = readNamed(fileOf(workspace, id, "session"), SESSION_FORMAT, id);
  if (!read.ok) return read;
  return read.value ? succeed(read.value) : NO_SUCH_SESSION;
}

export function readStep(workspace: Workspace, sessionId: string, id: string): Result<Step> {
  if (!ID.test(sessionId) || !ID.test(id)) return NO_SUCH_SESSION;
  const file = fileOf(workspace, sessionId, id);
  const read = cachedStep(file, () => readNamed(file, STEP_FORMAT, id));
  if (read.ok && read.value?.type === "run") read.value.run.state.doubts ??= doubtsInWords(read.value.run.state);
  if (!read.ok) return read;
  return read.value ? succeed(read.value) : refuse("ERR_NOT_FOUND", `The session has no step ${id}.`);
}

/** The id inside decides where the file is written again, so it must be the one in its name. */
function readNamed<T extends { id: string }>(file: string, format: StoredFormat<T>, id: string): Result<T | null> {
  const read = readStoredJson(file, format);
  if (!read.ok || !read.value || read.value.id === id) return read;
  return refuse("ERR_UNREADABLE", `${file} is malformed. Mend or remove it.`);
}

export function writeSessionRecord(workspace: Workspace, session: SessionRecord): Result<void> {
  const { id, title, created_at, step_ids, seen, reference, check } = session;
  const record: SessionRecord = {
    id,
    title,
    created_at,
    updated_at: new Date().toISOString(),
    step_ids,
    seen,
    reference,
    check,
  };
  return writeStoredJson(fileOf(workspace, id, "session"), SESSION_FORMAT, record);
}

export function writeStep(workspace: Workspace, sessionId: string, step: Step): Result<void> {
  const file = fileOf(workspace, sessionId, step.id);
  forgetStep(file);
  return writeStoredJson(file, STEP_FORMAT, step);
}

/** Says that a step's file has just been written from this very object, which spares reading it back. */
export function noteStepWritten(workspace: Workspace, sessionId: string, step: Step): void {
  cachedStep(fileOf(workspace, sessionId, step.id), () => succeed(step));
}

/** Every session that can be read, the latest first. */
export function listSessionRecords(workspace: Workspace): SessionRecord[] {
  return namesIn(sessionsFolder(workspace))
    .map((id) => readSessionRecord(workspace, id))
    .flatMap((read) => (read.ok ? [read.value] : []))
    .sort((first, second) => second.updated_at.localeCompare(first.updated_at));
}
