import type { ReactNode } from "react";
import { firstOf, type PageOfId, stepHref } from "@/app/components/links";
import { Badge } from "@/app/components/ui/badge";
import { Link } from "@/app/components/ui/button";
import { plural } from "@/app/components/ui/format";
import { Panel } from "@/app/components/ui/page-layout";
import { currentWorkspace } from "@/app/server/current";
import { changesOf } from "@/lib/story/changes";
import { loopsOf, regressionsOf } from "@/lib/story/steps";
import type { ToldStory } from "@/lib/story/tell-story";
import { ChangedFiles } from "./changed-files";
import { storyOf } from "./load-story";
import { CommandView, EditView, LoopView, RequestView } from "./step-views";
import { loopId, rowsOf, type TimelineRow } from "./timeline-rows";

const MAX_HIGHLIGHTS = 8;

export default async function StoryPage({ params, searchParams }: PageOfId): Promise<ReactNode> {
  const told = await storyOf((await params).id);
  if (!told.ok) return null;
  const given = await searchParams;
  const story = told.value;
  const { steps } = story;
  const chosen = firstOf(given.step);
  const loop = loopsOf(steps).find((each) => loopId(each) === chosen || each.some(({ id }) => id === chosen));
  const step = steps.find(({ id }) => id === chosen) ?? loop?.[0];
  if (step?.type === "request") return <RequestView story={story} step={step} />;
  if (step?.type === "command") return <CommandView story={story} step={step} />;
  if (step) return loop ? <LoopView story={story} loop={loop} step={step} /> : <EditView story={story} step={step} />;

  const path = firstOf(given.file);
  const files = changesOf(currentWorkspace(), steps, path);
  const highlights = path === undefined ? highlightsOf(story) : [];
  return (
    <>
      {highlights.length > 0 && (
        <Panel flush aria-label="Worth a look" title="Worth a look">
          <ul className="py-1 text-xs">
            {highlights.map(([says, { id, text, detail, kind }]) => (
              <li key={id}>
                <Link
                  href={stepHref(id)}
                  className="flex items-center gap-2 px-3 py-1 -outline-offset-2 hover:bg-subtle"
                >
                  <Badge tone="danger">{says}</Badge> <span className="truncate font-mono text-[11px]">{text}</span>{" "}
                  {kind === "loop" && <span className="ml-auto whitespace-nowrap text-muted">{detail}</span>}
                </Link>
              </li>
            ))}
          </ul>
        </Panel>
      )}
      <Panel flush aria-label="What it changed" title="What it changed" description={plural(files.length, "file")}>
        <ChangedFiles files={files} />
      </Panel>
    </>
  );
}

/** What was left wrong, then the longest loops, then the checks that edits broke. */
function highlightsOf(story: ToldStory): [says: string, row: TimelineRow][] {
  const rows = rowsOf(story);
  const lastCheck = rows.findLast(({ kind, tone }) => kind === "check" && tone);
  // Of the failures after one pass, the first is nearest to its cause.
  const firstFailures = new Set(
    new Map([...regressionsOf(story.steps)].reverse().map(([id, passedAt]) => [passedAt, id])).values(),
  );
  const loops = rows.filter(({ folded }) => folded).sort((a, b) => (b.folded?.length ?? 0) - (a.folded?.length ?? 0));
  const highlights = new Map<TimelineRow, string>([
    ...rows.flatMap((row) => (row.note === "left broken" ? [[row, "left broken"] as const] : [])),
    ...(lastCheck?.note === "failed" ? [[lastCheck, "the last check failed"] as const] : []),
    ...loops.slice(0, MAX_HIGHLIGHTS / 2).map((row) => [row, `a loop of ${row.note}`] as const),
    ...rows.flatMap((row) => (firstFailures.has(row.id) ? [[row, "passed, then failed"] as const] : [])),
  ]);
  return [...highlights].slice(0, MAX_HIGHLIGHTS).map(([row, says]) => [says, row]);
}
