import type { ReactNode } from "react";
import { LinkButton } from "@/app/components/ui/button";
import { formatDuration, plural } from "@/app/components/ui/format";
import { Panel } from "@/app/components/ui/panel";
import { describeCost } from "@/lib/reports/findings";
import { costOf, type ToldStory } from "@/lib/story/tell-story";
import { TraceLink } from "../trace-link";
import { EditBadges, namePaths } from "./edit-badges";
import { storyHref } from "./links";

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
