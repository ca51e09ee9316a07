import { EventEmitter } from "node:events";
import { stripVTControlCharacters } from "node:util";
import type { Progress as ModelProgress } from "../../model/question";
import { processWide } from "../../protocol/process-wide";

/** What a session is busy with at this moment. It is never stored. */
export interface Progress {
  /** `saving`: the user's typing is being stored, which is too brief to show. */
  phase: "saving" | "working" | "files" | "model" | "thinking" | "check" | "search";
  /** The end of the model's reply or reasoning so far, or of the check's output; or what the model has asked to see. */
  text: string;
  /** How much of it there is in all, reasoning included. */
  chars: number;
  /** While it keeps trying: which write this is, of how many. */
  tries?: { at: number; of: number };
}

/** The handle that running work gets. */
export interface Job {
  signal: AbortSignal;
  report: (progress: Progress) => void;
}

export type SessionNews = { type: "changed" } | { type: "progress"; progress: Progress };

interface Running {
  controller: AbortController;
  progress: Progress;
  done: Promise<void>;
}

const MAX_PROGRESS_CHARS = 8000;

const running = processWide("jobs", () => new Map<string, Running>());
const news = processWide("news", () => new EventEmitter().setMaxListeners(0));

export function modelProgress({ text, reasoning, reasoning_chars }: ModelProgress): Progress {
  const chars = text.length + reasoning_chars;
  return text === "" && reasoning !== undefined
    ? { phase: "thinking", text: reasoning, chars }
    : { phase: "model", text, chars };
}

/** Reports a check's output as it comes. */
export function checkProgress(job: Job): (text: string) => void {
  let output = "";
  return (text) => {
    output = (output + text).slice(-MAX_PROGRESS_CHARS);
    job.report({ phase: "check", text: output, chars: output.length });
  };
}

/** Starts a session's work and returns at once. A session has one job at a time. */
export function startJob(sessionId: string, work: (job: Job) => Promise<void>, isSaving = false): void {
  const controller = new AbortController();
  const report = (progress: Progress): void => {
    const text = stripVTControlCharacters(progress.text.slice(-MAX_PROGRESS_CHARS));
    entry.progress = { ...progress, text, tries: entry.progress.tries };
    news.emit(sessionId, { type: "progress", progress: entry.progress });
  };
  const entry: Running = {
    controller,
    progress: { phase: isSaving ? "saving" : "working", text: "", chars: 0 },
    done: Promise.resolve({ signal: controller.signal, report })
      .then(work)
      // The step is left as it was last saved, and reads as interrupted.
      .catch((error: unknown) => console.error(error))
      .finally(() => {
        running.delete(sessionId);
        announceChange(sessionId);
      }),
  };
  running.set(sessionId, entry);
  announceChange(sessionId);
}

/** Whoever follows the session reads it a moment later, so this may come just before the change. */
export function announceChange(sessionId: string): void {
  news.emit(sessionId, { type: "changed" });
}

/** Null unless this process is at work on the session. */
export function progressOf(sessionId: string): Progress | null {
  return running.get(sessionId)?.progress ?? null;
}

/** Stops a model call, a search or a check. A write is never stopped halfway. */
export function cancelJob(sessionId: string): void {
  running.get(sessionId)?.controller.abort();
}

/** Says which try the session's job belongs to. */
export function setTries(sessionId: string, tries: Progress["tries"]): void {
  const entry = running.get(sessionId);
  if (entry) entry.progress = { ...entry.progress, tries };
}

export async function whenIdle(sessionId: string): Promise<"done" | "cancelled"> {
  const entry = running.get(sessionId);
  await entry?.done;
  return entry?.controller.signal.aborted ? "cancelled" : "done";
}

/** Follows a session. Returns the function that stops following it. */
export function watchSession(sessionId: string, listener: (news: SessionNews) => void): () => void {
  news.on(sessionId, listener);
  return () => news.off(sessionId, listener);
}
