// A session in its order, and what became of each miss. Nothing here is stored, so it can't fall behind a growing log.
import type { Resolution } from "../query/keys";
import { tracesNotedIn } from "../traces/session-list";
import type { Workspace } from "../workspace/workspace";
import type { Edit, Episode } from "./episode";
import type { Story, StoryEvent } from "./story-file";

export type RequestStep = Extract<StoryEvent, { type: "request" }>;

export interface CommandStep extends Extract<StoryEvent, { type: "command" }> {
  /** For the check of one of our own runs, whose trace holds the output. */
  trace_id?: string;
}

export interface EditStep extends Edit {
  type: "edit";
  id: string;
  at: number;
  trace_id: string;
  /** Null unless it missed. */
  resolution: Resolution | null;
  /** The id of the step that next wrote the file. */
  resolved_by: string | null;
}

export type Step = RequestStep | EditStep | CommandStep;

/** Sets a session's traces among the requests and commands of its story, if it has one. */
export function stepsOf(workspace: Workspace, sessionId: string, episodes: Episode[], story: Story | null): Step[] {
  const unplaced = new Map(episodes.map((episode) => [episode.trace_id, episode]));
  const steps = (story?.events ?? []).flatMap((event): Step[] => {
    if (event.type !== "edit") return [event];
    const episode = unplaced.get(event.id);
    unplaced.delete(event.id);
    return episode ? stepsOfEpisode({ ...episode, at: event.at }) : [];
  });
  let request: string | null = null;
  for (const episode of inOrder(workspace, sessionId, [...unplaced.values()])) {
    if (!story && episode.request !== null && episode.request !== request) {
      request = episode.request;
      steps.push({ type: "request", id: `request-${episode.trace_id}`, at: episode.at, text: request });
    }
    steps.push(...stepsOfEpisode(episode));
  }
  resolveMisses(steps.sort((a, b) => a.at - b.at));
  return steps;
}

/** The files that a step left changed. */
export function writtenBy(step: Step): string[] {
  if (step.type === "edit") return step.landed ? step.paths : [];
  return step.type === "command" ? [...settledBy(step), ...(step.resets ?? [])] : [];
}

/**
 * The files in which a step got past a miss. An edit did, even if it was undone later. A command that failed may have
 * written before it did, if what failed was its check.
 */
function settledBy(step: Step): string[] {
  if (step.type === "edit") return step.landed || (step.outcome === "applied" && !step.miss) ? step.paths : [];
  return step.type === "command" && (step.check || step.result !== "failed") ? step.writes : [];
}

/** Each run of two or more misses in one file, with no write of that file and no new request between them. */
export function loopsOf(steps: Step[]): EditStep[][] {
  const runs: EditStep[][] = [];
  const open = new Map<string | undefined, EditStep[]>();
  for (const step of steps) {
    if (step.type === "request") open.clear();
    const written = settledBy(step);
    // A reply that could not be read names no file. Any write ends a run of those.
    for (const path of written.length > 0 ? [...written, undefined] : []) open.delete(path);
    if (step.type !== "edit" || !step.miss) continue;
    const run = open.get(step.paths[0]) ?? [];
    if (run.push(step) === 1) runs.push(run);
    open.set(step.paths[0], run);
  }
  return runs.filter((run) => run.length > 1);
}

/** Where a check failed that had passed the time before: the places of that pass, by the id of the failure. */
export function regressionsOf(steps: Step[]): Map<string, number> {
  const regressions = new Map<string, number>();
  const passedAt = new Map<string, number>();
  steps.forEach((step, place) => {
    if (step.type !== "command" || !step.check) return;
    const before = passedAt.get(step.check.identity);
    if (step.result === "passed") passedAt.set(step.check.identity, place);
    else if (step.result === "failed" && before !== undefined) regressions.set(step.id, before);
  });
  return regressions;
}

/** Calls of one moment keep the order in which they were stored. */
function inOrder(workspace: Workspace, sessionId: string, episodes: Episode[]): Episode[] {
  const hasTies = new Set(episodes.map(({ at }) => at)).size < episodes.length;
  const places = new Map(hasTies ? tracesNotedIn(workspace, sessionId).map((id, place) => [id, place]) : []);
  const placeOf = ({ trace_id }: Episode): number => places.get(trace_id) ?? places.size;
  return episodes.sort((a, b) => a.at - b.at || placeOf(a) - placeOf(b) || a.trace_id.localeCompare(b.trace_id));
}

function stepsOfEpisode({ trace_id, at, edits, check }: Episode): Step[] {
  const steps = edits.map((edit): Step => {
    const id = edit.attempt === 0 ? trace_id : `${trace_id}~${edit.attempt}`;
    // With the spread first, V8 takes twenty times as long.
    return { type: "edit", id, at, trace_id, resolution: null, resolved_by: null, ...edit };
  });
  if (!check) return steps;
  const { command, passed } = check;
  const run = { command, check: { kind: "test", identity: command }, result: passed ? "passed" : "failed" } as const;
  return [...steps, { type: "command", id: `check-${trace_id}`, at, trace_id, ...run, output: "", writes: [] }];
}

/** Walks backwards, so that each miss finds the next write of its file in one pass. */
function resolveMisses(steps: Step[]): void {
  const nextWrite = new Map<string | undefined, Step>();
  for (const step of steps.toReversed()) {
    // A miss that names no file is settled by the next edit that lands within its request.
    if (step.type === "request") nextWrite.delete(undefined);
    const written = settledBy(step);
    if (step.type === "edit" && written.length > 0) nextWrite.set(undefined, step);
    for (const path of written) nextWrite.set(path, step);
    if (step.type !== "edit" || !step.miss) continue;
    const next = nextWrite.get(step.paths[0]);
    step.resolved_by = next?.id ?? null;
    step.resolution = resolutionOf(step, next);
  }
}

function resolutionOf({ paths: [path = ""], whole, miss }: EditStep, next: Step | undefined): Resolution {
  if (!next) return "open";
  if (next.type !== "edit") return "shell";
  // A whole file that was refused, and then sent whole again, was simply retried. So may a patch that nobody could read.
  const wasPartial = !whole.includes(path) && miss?.code !== "ERR_PATCH_NOT_UNIFIED";
  return wasPartial && next.whole.includes(path) ? "rewritten" : "retried";
}
