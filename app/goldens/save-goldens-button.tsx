"use client";

import { BookmarkPlus } from "lucide-react";
import type { ReactNode } from "react";
import { traceHref } from "@/app/components/links";
import { Button, TextLink } from "@/app/components/ui/button";
import { FloatingPanel } from "@/app/components/ui/floating-panel";
import { formatCount, plural } from "@/app/components/ui/format";
import { ProblemCallout, ProgressBar, Sentence, Spinner } from "@/app/components/ui/notices";
import { useRequest } from "@/app/components/ui/use-request";
import type { Result } from "@/lib/protocol/result";
import type { GoldenCandidates } from "@/lib/trace-index/query/golden-candidates";
import { findGoldenCandidates, type Saved } from "./actions";
import { CARD } from "./file-buttons";
import { type Batches, useBatches } from "./use-batches";

const MAX_REFUSALS_SHOWN = 20;

/** Saves all of a query's traces as goldens, or one for each code and cause. */
export function SaveGoldensButton({ query }: { query: string }): ReactNode {
  const candidates = useRequest<GoldenCandidates>();
  const saving = useBatches("save");
  const onOpenChange = (isOpen: boolean): void => {
    if (isOpen && saving.items.length === 0) candidates.send(() => findGoldenCandidates(query));
    if (!isOpen && !saving.isRunning) saving.start([]);
  };
  const trigger = (
    <Button size="sm" icon={BookmarkPlus}>
      Save as goldens
    </Button>
  );
  return (
    <FloatingPanel {...CARD} label="Save as goldens" trigger={trigger} onOpenChange={onOpenChange}>
      {saving.items.length > 0 ? <Report {...saving} /> : choicesOf(candidates.result, saving.start)}
    </FloatingPanel>
  );
}

function choicesOf(candidates: Result<GoldenCandidates> | null, choose: (ids: string[]) => void): ReactNode {
  if (!candidates) return <Spinner label="Counting the traces…" />;
  if (!candidates.ok) return <ProblemCallout problem={candidates} />;
  const { all, distinct } = candidates.value;
  return (
    <div className="flex flex-col gap-2">
      <p className="text-xs text-muted">
        <Sentence text="Each becomes a file in `docs/golden_traces`, with the text of the files that it touched." />
      </p>
      <Button variant="primary" disabled={distinct.length === 0} onClick={() => choose(distinct)}>
        One for each code and cause ({formatCount(distinct.length)})
      </Button>
      <Button disabled={all.length === 0} onClick={() => choose(all)}>
        All ({formatCount(all.length)})
      </Button>
    </div>
  );
}

function Report({ items: ids, results, isRunning, problem, stop }: Batches<Saved>): ReactNode {
  if (isRunning) {
    return (
      <div className="flex items-center gap-2 text-xs whitespace-nowrap tabular-nums">
        {formatCount(results.length)} of {formatCount(ids.length)}
        <ProgressBar label="Saving" value={results.length} max={ids.length} />
        <Button size="sm" onClick={stop}>
          Cancel
        </Button>
      </div>
    );
  }
  const goldens = results.flatMap((result) => (result.ok ? result.value : []));
  const refusals = results.flatMap((result, index) => (result.ok ? [] : { id: ids[index] ?? "", why: result.message }));
  const created = goldens.filter((golden) => golden.created);
  const asides: [string, number][] = [
    ["Only static fixtures", created.filter(({ kind }) => kind === "static").length],
    ["Already there", goldens.length - created.length],
    ["Failing", goldens.filter(({ failure }) => failure).length],
    ["Not saved", refusals.length],
    ["Left when it stopped", ids.length - results.length],
  ];
  return (
    <>
      <p role="status">
        Saved {plural(created.length, "golden")}.{" "}
        {asides.map(([name, count]) => count > 0 && `${name}: ${formatCount(count)}. `)}
        <TextLink href="/goldens">Open the goldens</TextLink>
      </p>
      <ProblemCallout problem={problem ?? null} />
      <ul className="max-h-48 space-y-1 overflow-y-auto text-xs text-muted empty:hidden">
        {refusals.slice(0, MAX_REFUSALS_SHOWN).map(({ id, why }) => (
          <li key={id}>
            <TextLink href={traceHref(id)} className="font-mono">
              {id.slice(0, 8)}
            </TextLink>{" "}
            <Sentence text={why} />
          </li>
        ))}
      </ul>
    </>
  );
}
