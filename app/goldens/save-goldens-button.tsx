"use client";

import { BookmarkPlus } from "lucide-react";
import Link from "next/link";
import { Popover } from "radix-ui";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Button } from "@/app/components/ui/button";
import { formatCount, plural } from "@/app/components/ui/format";
import { ProgressBar, Spinner } from "@/app/components/ui/progress";
import { Sentence } from "@/app/components/ui/sentence";
import { NO_ANSWER, useRequest } from "@/app/components/ui/use-request";
import { traceHref } from "@/app/traces/[id]/links";
import type { GoldenCandidates } from "@/lib/trace-index/query/golden-candidates";
import { PopoverCard } from "./popover-card";
import { findGoldenCandidates, type Saved, saveAsGoldens } from "./save-action";

const MAX_BATCH = 100;
const MAX_REFUSALS_SHOWN = 20;

interface Saving {
  ids: string[];
  /** One for each of the first ids. */
  results: Saved[];
  isOver: boolean;
}

/** Saves all of a query's traces as goldens, or one for each code and cause. */
export function SaveGoldensButton({ query }: { query: string }): ReactNode {
  const { result: candidates, send } = useRequest<GoldenCandidates>();
  const [saving, setSaving] = useState<Saving | null>(null);
  const isCancelled = useRef(false);
  const cancel = (): void => {
    isCancelled.current = true;
  };
  useEffect(
    () => () => {
      isCancelled.current = true;
    },
    [],
  );

  async function save(ids: string[]): Promise<void> {
    isCancelled.current = false;
    let results: Saved[] = [];
    while (results.length < ids.length && !isCancelled.current) {
      setSaving({ ids, results, isOver: false });
      const batch = await saveAsGoldens(ids.slice(results.length, results.length + MAX_BATCH)).catch(() => null);
      if (!batch) cancel();
      results = [...results, ...(batch ?? [NO_ANSWER])];
    }
    setSaving({ ids, results, isOver: true });
  }

  function onOpenChange(isOpen: boolean): void {
    if (isOpen && !saving) send(() => findGoldenCandidates(query));
    if (!isOpen && saving?.isOver) setSaving(null);
  }

  return (
    <Popover.Root onOpenChange={onOpenChange}>
      <Popover.Trigger asChild>
        <Button size="sm" icon={BookmarkPlus}>
          Save as goldens
        </Button>
      </Popover.Trigger>
      <PopoverCard label="Save as goldens">
        {saving ? (
          <Report saving={saving} onCancel={cancel} />
        ) : candidates?.ok ? (
          <Choices candidates={candidates.value} onChoose={save} />
        ) : (
          <p role="status" className="flex items-center gap-2">
            {candidates ? (
              <Sentence text={candidates.message} />
            ) : (
              <>
                <Spinner /> Counting the traces…
              </>
            )}
          </p>
        )}
      </PopoverCard>
    </Popover.Root>
  );
}

function Choices(props: { candidates: GoldenCandidates; onChoose: (ids: string[]) => void }): ReactNode {
  const { all, distinct } = props.candidates;
  return (
    <div className="flex flex-col gap-2">
      <p className="text-xs text-muted">
        <Sentence text="Each becomes a file in `docs/golden_traces`, with the text of the files that it touched." />
      </p>
      <Button variant="primary" disabled={distinct.length === 0} onClick={() => props.onChoose(distinct)}>
        One for each code and cause ({formatCount(distinct.length)})
      </Button>
      <Button disabled={all.length === 0} onClick={() => props.onChoose(all)}>
        All ({formatCount(all.length)})
      </Button>
    </div>
  );
}

function Report({ saving: { ids, results, isOver }, onCancel }: { saving: Saving; onCancel: () => void }): ReactNode {
  if (!isOver) {
    return (
      <div className="flex items-center gap-2 text-xs whitespace-nowrap tabular-nums">
        {formatCount(results.length)} of {formatCount(ids.length)}
        <ProgressBar label="Saving" value={results.length} max={ids.length} />
        <Button size="sm" onClick={onCancel}>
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
        <Link prefetch={false} href="/goldens" className="link">
          Open the goldens
        </Link>
      </p>
      <ul className="max-h-48 space-y-1 overflow-y-auto text-xs text-muted empty:hidden">
        {refusals.slice(0, MAX_REFUSALS_SHOWN).map(({ id, why }) => (
          <li key={id}>
            <Link prefetch={false} href={traceHref(id)} className="link font-mono">
              {id.slice(0, 8)}
            </Link>{" "}
            <Sentence text={why} />
          </li>
        ))}
      </ul>
    </>
  );
}
