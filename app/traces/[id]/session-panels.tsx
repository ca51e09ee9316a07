// A trace among the other edits of its session.
import type { ReactNode } from "react";
import { storyHref } from "@/app/components/links";
import { DiffView } from "@/app/components/monaco/diff-view";
import { Badge, CodeBadge, OutcomeBadge, ValueBadge } from "@/app/components/ui/badge";
import { LinkButton, TextLink } from "@/app/components/ui/button";
import { formatDuration, plural } from "@/app/components/ui/format";
import { Note } from "@/app/components/ui/notices";
import { Panel } from "@/app/components/ui/page-layout";
import { currentWorkspace } from "@/app/server/current";
import { explainValue } from "@/lib/query/explain-value";
import { RESOLUTIONS } from "@/lib/query/keys";
import { describeCost } from "@/lib/reports/findings";
import type { EditStep, Step } from "@/lib/story/steps";
import { costOf, type ToldStory } from "@/lib/story/tell-story";
import { TraceLink } from "../trace-link";
import { actionsAsText } from "./attempts";
import { loadTraceModel } from "./trace-model";

const EDITS_ON_EACH_SIDE = 6;

/** The edits around this trace's own, which are marked. The session's timeline has them all. */
export function SessionPanel({ story: { steps, summary }, traceId }: { story: ToldStory; traceId: string }): ReactNode {
  const edits = steps.filter((step) => step.type === "edit");
  if (edits.every(({ trace_id }) => trace_id === traceId)) return null;
  const missedInARow = new Map<string | undefined, number>();
  const rows = edits.map((edit, place) => {
    const tries = 1 + Math.max(0, ...edit.paths.map((path) => missedInARow.get(path) ?? 0));
    for (const path of edit.paths) missedInARow.set(path, 0);
    if (edit.miss) missedInARow.set(edit.paths[0], tries);
    return { edit, place, tries, isOwn: edit.trace_id === traceId };
  });
  const [first, last] = [rows.findIndex(({ isOwn }) => isOwn), rows.findLastIndex(({ isOwn }) => isOwn)];
  const near = rows.slice(Math.max(0, first - EDITS_ON_EACH_SIDE), last + EDITS_ON_EACH_SIDE + 1);
  const wasted = describeCost(costOf(edits.filter(({ miss }) => miss)));
  const cost = wasted ? `, which took ${wasted} of the session's ${describeCost(summary)}` : "";

  return (
    <Panel
      flush
      title="Edits in this session"
      aria-label="Edits in this session"
      description={`${plural(summary.edits, "edit")}; ${summary.misses || "none"} missed${cost}`}
      actions={
        <LinkButton size="sm" href={storyHref(summary.id, traceId)}>
          Timeline
        </LinkButton>
      }
    >
      <table className="data-table text-xs whitespace-nowrap [&_td]:py-1">
        <thead>
          <tr>
            <th className="text-right">#</th>
            <th>File</th>
            <th className="w-full">Result</th>
            <th className="text-right">Cost</th>
            <th className="text-right">Time</th>
          </tr>
        </thead>
        <tbody>
          {near.map(({ edit, place, tries, isOwn }) => (
            <tr key={edit.id} aria-current={isOwn || undefined} className="aria-[current]:bg-accent-soft/50">
              <td className="text-right text-muted tabular-nums">{place + 1}</td>
              <td>
                <TraceLink
                  traceId={edit.trace_id}
                  title={edit.paths.join("\n")}
                  className="cut-start block max-w-72 font-mono hover:underline"
                >
                  {namePaths(edit.paths)}
                </TraceLink>
              </td>
              <td>
                <div className="flex flex-wrap items-center gap-1.5">
                  <EditBadges edit={edit} />
                  {tries > 1 && <span className="text-muted">try {tries} at this file</span>}
                </div>
              </td>
              <td className="text-right text-muted tabular-nums">{describeCost(edit) ?? "–"}</td>
              <td className="text-right text-muted tabular-nums">
                {edit.duration_ms > 0 ? formatDuration(edit.duration_ms) : "–"}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Panel>
  );
}

/** By whether it was mended: a badge's tone and text, and the end of a sentence. */
const DAMAGE_FATES = {
  true: ["success", "mended", "was mended."],
  false: ["danger", "left broken", "was still there when the session ended."],
  null: ["neutral", "not known", "may have been mended: the file was written again, but its text is not known."],
} as const;

const LINE = "flex flex-wrap items-center gap-x-2 gap-y-1 px-3 py-2 not-last:border-b";

/** What became of a trace's miss and of its damage, later in its session. In a timeline, its links choose a step. */
export function Aftermath(props: { story: ToldStory; traceId: string; isInTimeline?: boolean }): ReactNode {
  const { story, traceId, isInTimeline } = props;
  const { steps, damage, summary } = story;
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
        const [tone, name, fate] = DAMAGE_FATES[`${mended}`];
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

/** How an edit went, and what became of it. */
export function EditBadges({ edit: { miss, outcome, damage, resolution } }: { edit: EditStep }): ReactNode {
  return (
    <>
      {miss ? <CodeBadge code={miss.code} /> : <OutcomeBadge outcome={outcome} />}
      {miss?.cause && <ValueBadge of="cause" value={miss.cause} />}
      {miss?.origin && <ValueBadge of="origin" value={miss.origin} tone="info" />}
      {resolution && (
        <ValueBadge of="resolution" value={resolution} tone={resolution === "retried" ? "success" : "warning"} />
      )}
      {[...new Set(damage.map(({ kind }) => kind))].map((kind) => (
        <Badge key={kind} tone="warning" title={explainValue("damage", kind)}>
          damage: {kind}
        </Badge>
      ))}
    </>
  );
}

/** "src/a.ts and 2 more". */
export function namePaths(paths: string[]): string {
  return `${paths[0] ?? "The reply"}${paths.length > 1 ? ` and ${paths.length - 1} more` : ""}`;
}
