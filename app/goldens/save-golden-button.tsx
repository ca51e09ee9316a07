"use client";

import clsx from "clsx";
import { BookmarkCheck, BookmarkPlus, CircleX } from "lucide-react";
import { createContext, type ReactNode, type SyntheticEvent, use, useEffect, useRef } from "react";
import { goldenHref, goldenLabel, traceHref } from "@/app/components/links";
import { Button, type ButtonLook, buttonClass, Link, TextLink } from "@/app/components/ui/button";
import { FloatingPanel } from "@/app/components/ui/floating-panel";
import { formatCount, plural } from "@/app/components/ui/format";
import { ProblemCallout, ProgressBar, Sentence, Spinner } from "@/app/components/ui/notices";
import { useRequest } from "@/app/components/ui/use-request";
import type { GoldenMark } from "@/lib/goldens/golden-marks";
import type { Result } from "@/lib/protocol/result";
import type { GoldenCandidates } from "@/lib/trace-index/query/golden-candidates";
import { findGoldenCandidates, type Saved, saveAsGolden } from "./actions";
import { Answers, CARD } from "./file-buttons";
import { type Batches, useBatches } from "./use-batches";

const MAX_REFUSALS_SHOWN = 20;

interface SaveGoldenButtonProps {
  traceId: string;
  size?: "sm" | "md";
  /** An icon alone, for a row of a list. */
  compact?: boolean;
}

/** Tells the buttons below it which traces have a golden: such a button is a link to it. */
export const GoldenMarks = createContext<Record<string, GoldenMark>>({});

/** A row of a list opens its trace on a click or on Enter. */
const keepFromRow = (event: SyntheticEvent): void => event.stopPropagation();

/** One click writes the golden and replays it; the button then gives way to the result, which links to it. */
export function SaveGoldenButton(props: SaveGoldenButtonProps): ReactNode {
  return <SaveOne key={props.traceId} {...props} />;
}

function SaveOne({ traceId, compact = false, size = compact ? "sm" : "md" }: SaveGoldenButtonProps): ReactNode {
  const marks = use(GoldenMarks);
  const known = Object.hasOwn(marks, traceId) ? marks[traceId] : undefined;
  const { busy, result, problem, send, clear } = useRequest<GoldenMark>();
  // Once the page knows of the golden, the page alone says whether it still exists and passes.
  if (known && result) clear();
  const look = { size, variant: compact ? "ghost" : "secondary" } as const;
  const mark = known ?? (result?.ok && result.value);
  if (mark) return <SavedLink mark={mark} isNew={!known} look={look} compact={compact} />;

  const save = (event: SyntheticEvent, keepSecrets = false): void => {
    keepFromRow(event);
    send(() => saveAsGolden(traceId, keepSecrets));
  };
  const title = "Save as golden: a regression test of this run that needs no model";
  const button = (
    <Button {...look} icon={BookmarkPlus} busy={busy} aria-label="Save as golden" title={title} onClick={save}>
      {!compact && "Save as golden"}
    </Button>
  );
  // The card is made only when it is needed, because a list has this button in every row.
  if (!problem) return button;
  const apart = { onClick: keepFromRow, onKeyDown: keepFromRow };
  return (
    <FloatingPanel {...CARD} {...apart} label="Not saved" trigger={button} open onOpenChange={clear}>
      <p role="alert">
        <Sentence text={problem.message} />
      </p>
      <Answers>
        {problem.code === "ERR_LIKELY_SECRET" && (
          <Button size="sm" variant="danger" onClick={(event) => save(event, true)}>
            Keep it
          </Button>
        )}
      </Answers>
    </FloatingPanel>
  );
}

interface SavedLinkProps {
  mark: GoldenMark;
  isNew: boolean;
  look: ButtonLook;
  compact: boolean;
}

function SavedLink({ mark: { path, kind, failure }, isNew, look, compact }: SavedLinkProps): ReactNode {
  const link = useRef<HTMLAnchorElement>(null);
  // The button that had the focus is gone, and a screen reader should hear the result.
  useEffect(() => {
    if (isNew && document.activeElement === document.body) link.current?.focus({ preventScroll: true });
  }, [isNew]);

  const Icon = failure ? CircleX : BookmarkCheck;
  const what = kind === "static" ? "Static fixture" : "Golden";
  const verdict = `${what} ${failure ? "fails" : "passes"}`;
  return (
    <Link
      ref={link}
      href={goldenHref(path)}
      aria-label={`${verdict}: ${goldenLabel(path)}`}
      title={`${verdict}: ${failure ?? path}`}
      className={buttonClass(look, compact)}
      onClick={keepFromRow}
    >
      <span className={clsx("inline-flex items-center gap-1.5", failure ? "text-danger" : "text-success")}>
        <Icon />
        {!compact && verdict}
      </span>
      {!compact && (
        <span className="max-w-56 truncate font-mono text-xs font-normal text-muted">{goldenLabel(path)}</span>
      )}
    </Link>
  );
}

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
