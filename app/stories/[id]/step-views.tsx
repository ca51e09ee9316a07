// What stands beside the timeline, for each kind of row.
import type { ReactNode } from "react";
import { stepHref, traceHref } from "@/app/components/links";
import { Badge } from "@/app/components/ui/badge";
import { Link, LinkButton } from "@/app/components/ui/button";
import { formatDuration, plural } from "@/app/components/ui/format";
import { Callout, Note, ProblemCallout, Sentence } from "@/app/components/ui/notices";
import { Panel } from "@/app/components/ui/page-layout";
import { currentWorkspace } from "@/app/server/current";
import { Aftermath, EditBadges, namePaths } from "@/app/traces/[id]/session-panels";
import { loadTraceModel } from "@/app/traces/[id]/trace-model";
import { VerdictTab } from "@/app/traces/[id]/verdict-tab";
import { describeCost } from "@/lib/reports/findings";
import { type ChangedFile, changesOf, diffOfEdit } from "@/lib/story/changes";
import { LINES_BEFORE_FAILURE, tellsOfFailure } from "@/lib/story/checks";
import { type CommandStep, type EditStep, type RequestStep, regressionsOf } from "@/lib/story/steps";
import { costOf, type ToldStory } from "@/lib/story/tell-story";
import { readTrace } from "@/lib/traces/read-trace";
import { ChangedFiles } from "./changed-files";

interface StepViewProps<Step> {
  story: ToldStory;
  step: Step;
}

const TEXT = "px-3 py-2 font-mono text-[11px] leading-4.5 whitespace-pre-wrap wrap-anywhere not-last:border-b";
const NOT_KEPT = "Its text was not kept, since `PAPAYU_TRACE_RAW` was 0.";
const MAX_LISTED_EDITS = 30;

export function RequestView({ story, step }: StepViewProps<RequestStep>): ReactNode {
  const later = story.steps.slice(story.steps.indexOf(step) + 1);
  const end = later.findIndex(({ type }) => type === "request");
  const files = changesOf(currentWorkspace(), end < 0 ? later : later.slice(0, end));
  return (
    <>
      <Panel flush title="Request">
        {step.text ? (
          <p className="any-script p-3 whitespace-pre-wrap wrap-anywhere">{step.text}</p>
        ) : (
          <Note text={NOT_KEPT} />
        )}
      </Panel>
      <Panel flush title="What it led to" description={`${plural(files.length, "file")} changed`}>
        <ChangedFiles files={files} />
      </Panel>
    </>
  );
}

export function EditView({ story, step }: StepViewProps<EditStep>): ReactNode {
  const model = loadTraceModel(currentWorkspace(), step.trace_id);
  if (!model.ok) return <ProblemCallout problem={model} />;
  const { damage = [], agent } = model.value.trace;
  const files = step.paths.map((path) => ({
    path,
    edits: 1,
    commands: 0,
    diff: step.miss ? "" : diffOfEdit(currentWorkspace(), step, path),
    isNet: false,
  }));
  return (
    <>
      {damage.map(({ message }, place) => (
        <Callout key={place} tone="warning" title={<Sentence text={message} />} />
      ))}
      <Panel
        flush
        aria-label="Edit"
        title={step.miss ? "An edit that missed" : <EditBadges edit={step} />}
        description={describeCost(step)}
        actions={
          <LinkButton size="sm" href={traceHref(step.trace_id)}>
            Open the trace
          </LinkButton>
        }
      >
        {!step.miss && agent?.error && <p className={TEXT}>{agent.error}</p>}
        {step.miss ? (
          <VerdictTab key={step.id} model={model.value} index={step.attempt} />
        ) : (
          <ChangedFiles files={files} mostOpen={Infinity} />
        )}
      </Panel>
      <Aftermath story={story} traceId={step.trace_id} isInTimeline />
    </>
  );
}

/** The tries of a loop, and below them the chosen one. */
export function LoopView({ story, step, loop }: StepViewProps<EditStep> & { loop: EditStep[] }): ReactNode {
  const lasted = (loop.at(-1)?.at ?? 0) - (loop[0]?.at ?? 0);
  const costs = [describeCost(costOf(loop)), lasted > 0 && formatDuration(lasted)].filter(Boolean);
  return (
    <>
      <Panel
        flush
        aria-label="Loop"
        title={`A loop of ${loop.length} misses`}
        description={costs.length > 0 && `It cost ${costs.join(", and ")}`}
      >
        <EditList edits={loop} chosen={step} />
      </Panel>
      <EditView story={story} step={step} />
    </>
  );
}

export function CommandView({ story: { steps }, step }: StepViewProps<CommandStep>): ReactNode {
  const own = step.trace_id === undefined ? null : readTrace(currentWorkspace(), step.trace_id);
  const output = own?.ok ? own.value.trace.check?.output : step.output;
  const passedAt = regressionsOf(steps).get(step.id);
  const between = passedAt === undefined ? null : steps.slice(passedAt + 1, steps.indexOf(step));
  // A file that the output names is the likeliest cause.
  const isNamed = ({ path }: ChangedFile): number =>
    Number(output?.includes(path.slice(path.lastIndexOf("/") + 1)) ?? false);
  const files = changesOf(currentWorkspace(), between ?? []).sort((a, b) => isNamed(b) - isNamed(a));
  const edits = (between ?? []).filter((each) => each.type === "edit");
  const written = edits.filter(({ miss, outcome }) => !miss && outcome !== "discarded");
  const tone = step.result === "failed" ? "danger" : step.result === "passed" ? "success" : "neutral";
  return (
    <div className="grid items-start gap-3 @3xl:auto-cols-fr @3xl:grid-flow-col">
      <Panel
        flush
        aria-label="Command"
        title={!step.check ? "A write through the shell" : own ? "The run's check" : `A ${step.check.kind}`}
        actions={<Badge tone={tone}>{step.result ?? "no result"}</Badge>}
      >
        {step.command ? <p className={`${TEXT} bg-subtle/60 font-medium`}>{step.command}</p> : <Note text={NOT_KEPT} />}
        {step.writes.length > 0 && (
          <Note text={`It ${step.result === "failed" ? "was to write" : "wrote"} ${step.writes.join(", ")}.`} />
        )}
        {step.resets && <Note text={`It removed, moved or took back ${step.resets.join(", ")}.`} />}
        {step.result === null && step.check && (
          <Note text="Neither an exit code of its own nor its output tells how it ended." />
        )}
        {output && <Output text={output} hasFailed={step.result === "failed"} />}
      </Panel>
      {between && (
        <Panel
          flush
          aria-label="Since it last passed"
          title="Since it last passed"
          description={`${plural(written.length, "edit")}, ${plural(files.length, "file")}`}
        >
          {files.length === 0 && (
            <Note text="The log shows no change to a file in between. The check may be flaky, or something else changed." />
          )}
          {written.length <= MAX_LISTED_EDITS && <EditList edits={written} />}
          <ChangedFiles files={files} mostOpen={10} />
        </Panel>
      )}
    </div>
  );
}

/** A failure's own lines stand out, and the tests that passed before the first of them are folded away. */
function Output({ text, hasFailed }: { text: string; hasFailed: boolean }): ReactNode {
  const lines = text.split("\n");
  const start = hasFailed ? lines.findIndex(tellsOfFailure) - LINES_BEFORE_FAILURE : 0;
  const folded = lines.splice(0, start > LINES_BEFORE_FAILURE ? start : 0);
  return (
    <div className={TEXT}>
      {folded.length > 0 && (
        <details>
          <summary className="text-muted">{plural(folded.length, "earlier line")}</summary>
          {folded.join("\n")}
        </details>
      )}
      {lines.map((line, place) => (
        <span key={place} className={hasFailed && tellsOfFailure(line) ? "font-medium text-danger" : undefined}>
          {`${line}\n`}
        </span>
      ))}
    </div>
  );
}

function EditList({ edits, chosen }: { edits: EditStep[]; chosen?: EditStep }): ReactNode {
  return (
    <ol className="max-h-48 overflow-y-auto text-xs not-last:border-b empty:hidden">
      {edits.map((edit, place) => (
        <li key={edit.id}>
          <Link
            href={stepHref(edit.id)}
            aria-current={edit === chosen}
            className="flex items-center gap-2 px-3 py-1 -outline-offset-2 hover:bg-subtle aria-[current=true]:bg-accent-soft"
          >
            <span className="text-muted tabular-nums">{place + 1}</span>{" "}
            <span className="cut-start mr-auto font-mono text-[11px]">{namePaths(edit.paths)}</span>{" "}
            <EditBadges edit={{ ...edit, resolution: null }} />
          </Link>
        </li>
      ))}
    </ol>
  );
}
