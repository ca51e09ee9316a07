import type { Tone } from "@/app/components/ui/badge";
import { namePaths } from "@/app/traces/[id]/session-panels";
import { shorten } from "@/lib/protocol/unicode";
import { describeCost } from "@/lib/reports/findings";
import { headlineOf } from "@/lib/story/requests";
import { type CommandStep, type EditStep, loopsOf, regressionsOf } from "@/lib/story/steps";
import { costOf, type ToldStory } from "@/lib/story/tell-story";

/** A line of the timeline. A session may have thousands, so it holds only what is drawn. */
export interface TimelineRow {
  id: string;
  kind: "request" | "edit" | "loop" | "check" | "write";
  text: string;
  /** How it went, where that is worth a word. */
  note?: string;
  tone?: Tone;
  /** A second line. */
  detail?: string;
  /** The steps that a loop folds. */
  folded?: string[];
}

const MAX_TEXT_CHARS = 160;

export function loopId([first]: EditStep[]): string {
  return `loop-${first?.id}`;
}

export function rowsOf({ steps, damage }: ToldStory): TimelineRow[] {
  const loops = new Map(loopsOf(steps).flatMap((loop) => loop.map((step) => [step.id, loop] as const)));
  const regressions = regressionsOf(steps);
  const unmended = new Set(damage.flatMap(({ step, mended }) => (mended === false ? step.id : [])));
  return steps.flatMap((step): TimelineRow | [] => {
    const { id, type } = step;
    if (type === "request") return { id, kind: type, text: headlineOf(step.text, MAX_TEXT_CHARS) || "A request" };
    if (type === "command") return commandRow(step, regressions.has(id));
    const loop = loops.get(id);
    if (!loop) return editRow(step, unmended.has(id));
    if (loop[0] !== step) return [];
    const detail = [`then ${loop[0].resolution}`.replace("then open", "still open"), describeCost(costOf(loop))];
    return {
      id: loopId(loop),
      kind: "loop",
      text: loop[0].paths[0] ?? "The reply",
      note: `${loop.length} misses`,
      tone: "danger",
      detail: detail.filter(Boolean).join(" · "),
      folded: loop.map((each) => each.id),
    };
  });
}

const RESULTS = { passed: { note: "passed", tone: "success" }, failed: { note: "failed", tone: "danger" } } as const;

function commandRow({ id, command, check, result, writes, resets = [] }: CommandStep, hadPassed: boolean): TimelineRow {
  if (!check) {
    const failed = result === "failed" && RESULTS.failed;
    return { id, kind: "write", text: namePaths([...writes, ...resets]), note: "shell", ...failed };
  }
  // Its comments and where it ran say least, and would fill the row.
  const telling = command.replace(/^((#.*|(cd|Set-Location)\s[^;&\n]*(&&|;|\n))\s*)+/i, "");
  const text = shorten(telling.replace(/\s+/g, " "), MAX_TEXT_CHARS) || `A ${check.kind}`;
  const ending = result ? RESULTS[result] : { note: "no result" };
  return { id, kind: "check", text, ...ending, ...(hadPassed && { detail: "It had passed before" }) };
}

function editRow(step: EditStep, isLeftBroken: boolean): TimelineRow {
  const { id, paths, miss, resolution, damage, landed, outcome } = step;
  const row = { id, kind: "edit", text: namePaths(paths) } as const;
  if (miss) return { ...row, note: "missed", tone: "danger", detail: `${miss.cause ?? miss.code} · ${resolution}` };
  if (isLeftBroken) return { ...row, note: "left broken", tone: "danger" };
  if (damage[0]) return { ...row, note: damage[0].kind, tone: "warning" };
  return landed ? row : { ...row, note: outcome === "applied" ? "undone" : outcome.replace("_", " ") };
}
