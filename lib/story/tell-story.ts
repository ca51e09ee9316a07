import { plural } from "../engine/text/lines";
import type { Workspace } from "../workspace/workspace";
import type { Cost, Episode } from "./episode";
import { type FollowedDamage, followDamage } from "./follow-damage";
import { headlineOf } from "./requests";
import { type EditStep, loopsOf, type RequestStep, type Step, stepsOf, writtenBy } from "./steps";
import type { Story } from "./story-file";

/** A session in a line: what `papayu sessions` prints. */
export interface SessionSummary {
  id: string;
  /** `session` for one of our own, else the agent's name or what else wrote its traces. */
  source: string;
  /** The request that led to its first edit, else its first; empty where none is known. */
  request: string;
  started_at: string;
  updated_at: string;
  /** The few that it changed most often. They tell apart sessions that one template started. */
  files: string[];
  /** With the misses, and without those that were discarded. */
  edits: number;
  misses: number;
  /** The misses whose files were never written afterwards. */
  open_misses: number;
  loops: number;
  /** The files that an edit damaged, and that are known not to have been mended. */
  left_broken: string[];
  failed_checks: number;
  last_check: "passed" | "failed" | null;
  /** Of the whole session where its log was read, else of its traces. */
  tokens: number;
  /** A part of `tokens`. */
  cached_tokens: number;
}

export interface ToldStory {
  summary: SessionSummary;
  steps: Step[];
  damage: FollowedDamage[];
}

const MAX_REQUEST_CHARS = 300;
const MAX_FILES = 3;

/** All that is known of a session from its traces and its story. Null if there is neither. */
export function tellStory(
  workspace: Workspace,
  id: string,
  episodes: Episode[],
  story: Story | null,
): ToldStory | null {
  const steps = stepsOf(workspace, id, episodes, story);
  const times = [...steps, ...episodes].map(({ at }) => at).sort((a, b) => a - b);
  if (times.length === 0) return null;
  const damage = followDamage(workspace, steps);
  const edits = steps
    .filter((step) => step.type === "edit")
    .filter(({ miss, outcome }) => miss || outcome !== "discarded");
  const results = steps.flatMap((step) => (step.type === "command" && step.check ? (step.result ?? []) : []));
  const logged = (story?.tokens ?? []).map(({ total, cached }) => ({ tokens: total, cached_tokens: cached }));
  const [ofLogs, ofTraces] = [costOf(logged), costOf(episodes)];
  const oldestFirst = episodes.toSorted((a, b) => a.at - b.at || a.trace_id.localeCompare(b.trace_id));
  const source = story?.source ?? oldestFirst.find((episode) => episode.source !== "research")?.source ?? "session";
  const isRequest = (step: Step): step is RequestStep => step.type === "request";
  const firstEdit = steps.findIndex(({ type }) => type === "edit");
  const request = steps.slice(0, Math.max(firstEdit, 0)).findLast(isRequest) ?? steps.find(isRequest);
  const summary: SessionSummary = {
    ...emptySummary(id, source, new Date(times[0] ?? 0).toISOString(), new Date(times.at(-1) ?? 0).toISOString()),
    request: headlineOf(request?.text ?? "", MAX_REQUEST_CHARS),
    files: mostWritten(steps),
    edits: edits.length,
    misses: edits.filter(({ miss }) => miss).length,
    open_misses: edits.filter(({ resolution }) => resolution === "open").length,
    loops: loopsOf(steps).length,
    left_broken: [...new Set(damage.flatMap(({ mended, path }) => (mended === false ? path : [])))],
    failed_checks: results.filter((result) => result === "failed").length,
    last_check: results.at(-1) ?? null,
    ...(ofLogs.tokens > ofTraces.tokens ? ofLogs : ofTraces),
  };
  return { summary, steps, damage };
}

function mostWritten(steps: Step[]): string[] {
  const counts = new Map<string, number>();
  for (const path of steps.flatMap(writtenBy)) counts.set(path, (counts.get(path) ?? 0) + 1);
  const mostFirst = [...counts].sort(([, a], [, b]) => b - a);
  return mostFirst.slice(0, MAX_FILES).map(([path]) => path);
}

export function emptySummary(id: string, source: string, started_at: string, updated_at: string): SessionSummary {
  const counts = { files: [], edits: 0, misses: 0, open_misses: 0, loops: 0, left_broken: [], failed_checks: 0 };
  return { id, source, request: "", started_at, updated_at, ...counts, last_check: null, tokens: 0, cached_tokens: 0 };
}

/** What went wrong in a session, in a few words each, the worst first. */
export function describeTrouble({ misses, open_misses, loops, left_broken, last_check }: SessionSummary): string[] {
  return [
    left_broken.length > 0 && `${plural(left_broken.length, "file")} left broken`,
    last_check === "failed" && "last check failed",
    loops > 0 && plural(loops, "loop"),
    misses > 0 && `${misses} ${misses === 1 ? "miss" : "misses"}${open_misses > 0 ? `, ${open_misses} open` : ""}`,
  ].filter((part) => part !== false);
}

export function costOf(parts: Cost[]): Cost {
  const sum = (field: keyof Cost): number => parts.reduce((total, part) => total + part[field], 0);
  return { tokens: sum("tokens"), cached_tokens: sum("cached_tokens") };
}

/** Orders sessions. What was left wrong at the end weighs more than what was got past on the way. */
export function troubleOf({ misses, open_misses, loops, left_broken, last_check }: SessionSummary): number {
  return misses + open_misses + 2 * loops + 5 * left_broken.length + (last_check === "failed" ? 5 : 0);
}

/** What became of one trace, in the fields that `papayu show` and the index add to it. */
export interface Sequel {
  /** Of its last miss. */
  resolution: EditStep["resolution"];
  /** The trace of the edit that then landed. */
  resolved_by: string | null;
  /** Whether all of its damage was mended; null if it did none, or nobody knows. */
  mended: boolean | null;
}

/** By trace id, for the traces that missed or did damage. */
export function sequelsOf({ steps, damage }: ToldStory): Map<string, Sequel> {
  const edits = new Map(steps.flatMap((step) => (step.type === "edit" ? [[step.id, step] as const] : [])));
  const sequels = new Map<string, Sequel>();
  for (const { trace_id, resolution, resolved_by } of edits.values()) {
    if (!resolution) continue;
    sequels.set(trace_id, { resolution, resolved_by: edits.get(resolved_by ?? "")?.trace_id ?? null, mended: null });
  }
  // The worst comes last, and stands.
  for (const mended of [true, null, false]) {
    for (const { step } of damage.filter((each) => each.mended === mended)) {
      sequels.set(step.trace_id, { resolution: null, resolved_by: null, ...sequels.get(step.trace_id), mended });
    }
  }
  return sequels;
}
