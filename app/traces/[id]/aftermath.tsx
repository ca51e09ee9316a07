import type { ReactNode } from "react";
import { DiffView } from "@/app/components/monaco/diff-view";
import { Badge } from "@/app/components/ui/badge";
import { TextLink } from "@/app/components/ui/button";
import { Note } from "@/app/components/ui/callout";
import { Panel } from "@/app/components/ui/panel";
import { currentWorkspace } from "@/app/server/current";
import { RESOLUTIONS } from "@/lib/query/keys";
import type { EditStep, Step } from "@/lib/story/steps";
import type { ToldStory } from "@/lib/story/tell-story";
import { TraceLink } from "../trace-link";
import { actionsAsText } from "./attempts";
import { storyHref } from "./links";
import { loadTraceModel } from "./trace-model";

interface AftermathProps {
  story: ToldStory;
  traceId: string;
  /** Its links choose a step of the timeline, rather than open a trace. */
  isInTimeline?: boolean;
}

/** By whether it was mended. */
const DAMAGE_FATES = {
  true: { tone: "success", name: "mended", fate: "was mended." },
  false: { tone: "danger", name: "left broken", fate: "was still there when the session ended." },
  null: {
    tone: "neutral",
    name: "not known",
    fate: "may have been mended: the file was written again, but its text is not known.",
  },
} as const;

const LINE = "flex flex-wrap items-center gap-x-2 gap-y-1 px-3 py-2 not-last:border-b";

/** What became of a trace's miss and of its damage, later in its session. */
export function Aftermath({ story: { steps, damage, summary }, traceId, isInTimeline }: AftermathProps): ReactNode {
  const miss = steps.findLast(
    (step): step is EditStep => step.type === "edit" && step.trace_id === traceId && step.miss !== null,
  );
  const next = steps.find(({ id }) => id === miss?.resolved_by);
  const harms = damage.filter(({ step }) => step.trace_id === traceId);
  // A run that repaired its own miss shows that among its attempts.
  const resolution = next?.type === "edit" && next.trace_id === traceId ? null : miss?.resolution;
  if (!resolution && harms.length === 0) return null;
  const linkTo = (step: Step | undefined, text: string): ReactNode => {
    if (step?.type !== "edit" || isInTimeline)
      return step && <TextLink href={storyHref(summary.id, step.id)}>{text}</TextLink>;
    return (
      <TraceLink traceId={step.trace_id} className="link">
        {text}
      </TraceLink>
    );
  };

  return (
    <Panel flush title="What became of it" aria-label="What became of it">
      {resolution && (
        <p className={LINE}>
          <Badge tone={resolution === "retried" ? "success" : "warning"}>{resolution}</Badge> {RESOLUTIONS[resolution]}{" "}
          {linkTo(next, next?.type === "edit" ? "Open the edit that landed" : "See the command")}
        </p>
      )}
      {resolution === "retried" && miss && next?.type === "edit" && <Retry miss={miss} retry={next} />}
      {harms.map(({ kind, path, mended, mended_by }) => {
        const { tone, name, fate } = DAMAGE_FATES[`${mended}`];
        const mender = steps.find(({ id }) => id === mended_by);
        return (
          <p key={`${kind} ${path}`} className={LINE}>
            <Badge tone={tone}>{name}</Badge>
            <span className="wrap-anywhere">
              The damage ({kind}) to {path} {fate}
            </span>
            {linkTo(mender, "Open the edit that mended it")}
          </p>
        );
      })}
    </Panel>
  );
}

/** How the edit that landed differed from the one that missed. */
function Retry({ miss, retry }: { miss: EditStep; retry: EditStep }): ReactNode {
  const [before, after] = [miss, retry].map(({ trace_id, attempt }) => {
    const model = loadTraceModel(currentWorkspace(), trace_id);
    const actions = model.ok ? model.value.actions[attempt] : null;
    const own = actions?.ok ? actions.value.filter(({ path }) => path === miss.paths[0]) : [];
    const text = actionsAsText(own);
    // An agent sent no hash.
    return model.ok && model.value.trace.agent ? text.replace(/^base_sha256: .*\n/gm, "") : text;
  });
  if (!before || !after) return null;
  if (before === after) return <Note text="It was the very same edit, sent again." />;
  return (
    <>
      <p className="grid grid-cols-2 border-b px-3 py-1 text-xs text-muted">
        <span>The edit that missed</span> <span className="pl-3">The edit that landed</span>
      </p>
      <DiffView path="edit.txt" before={before} after={after} maxHeight={360} wrap />
    </>
  );
}
