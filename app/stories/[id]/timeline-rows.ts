import type { Tone } from "@/app/components/ui/badge";
import { namePaths } from "@/app/traces/[id]/edit-badges";
import { shorten } from "@/lib/protocol/unicode";
import { describeCost } from "@/lib/reports/findings";
import { headlineOf } from "@/lib/story/requests";
import { type EditStep, loopsOf, regressionsOf, type Step } from "@/lib/story/steps";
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
    const loop = loops.get(step.id);
    if (!loop) return rowOf(step, regressions.has(step.id), unmended.has(step.id));
    if (loop[0] !== step) return [];
    const detail = [`then ${loop[0].resolution}`.replace("then open", "still open"), describeCost(costOf(loop))];
    return {
      id: loopId(loop),
      kind: "loop",
      text: loop[0].paths[0] ?? "The reply",
      note: `${loop.length} misses`,
      tone: "danger",
      detail: detail.filter(Boolean).join(" · "),
      folded: loop.map(({ id }) => id),
    };
  });
}

function rowOf(step: Step, hadPassed: boolean, isLeftBroken: boolean): TimelineRow {
  const { id } = step;
  const line = (text: string): string => shorten(text.replace(/\s+/g, " "), MAX_TEXT_CHARS);
  if (step.type === "request")
    return { id, kind: "request", text: headlineOf(step.text, MAX_TEXT_CHARS) || "A request" };
  if (step.type === "command") {
    const failed = step.result === "failed" && ({ note: "failed", tone: "danger" } as const);
    if (!step.check)
      return { id, kind: "write", text: namePaths([...step.writes, ...(step.resets ?? [])]), note: "shell", ...failed };
    // Its comments and where it ran say least, and would fill the row.
    const text =
      line(step.command.replace(/^((#.*|(cd|Set-Location)\s[^;&\n]*(&&|;|\n))\s*)+/i, "")) || `A ${step.check.kind}`;
    const passed = step.result === "passed" && ({ note: "passed", tone: "success" } as const);
    return {
      id,
      kind: "check",
      text,
      note: "no result",
      ...passed,
      ...failed,
      ...(hadPassed && { detail: "It had passed before" }),
    };
  }
  const row = { id, kind: "edit", text: namePaths(step.paths) } as const;
  if (step.miss)
    return {
      ...row,
      note: "missed",
      tone: "danger",
      detail: `${step.miss.cause ?? step.miss.code} · ${step.resolution}`,
    };
  if (isLeftBroken) return { ...row, note: "left broken", tone: "danger" };
  if (step.damage[0]) return { ...row, note: step.damage[0].kind, tone: "warning" };
  return step.landed ? row : { ...row, note: step.outcome === "applied" ? "undone" : step.outcome.replace("_", " ") };
}
