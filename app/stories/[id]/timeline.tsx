"use client";

import clsx from "clsx";
import { Ellipsis, FlaskConical, LayoutList, MessageSquare, Pencil, Repeat, SquareTerminal } from "lucide-react";
import { useRouter, useSearchParams } from "next/navigation";
import { type MouseEvent, memo, type ReactNode, useOptimistic, useState, useTransition } from "react";
import { useShortcut } from "@/app/components/inspector/use-shortcut";
import { stepHref, storyHref } from "@/app/components/links";
import { Badge } from "@/app/components/ui/badge";
import { Segmented } from "@/app/components/ui/form";
import { Panel } from "@/app/components/ui/page-layout";
import type { TimelineRow } from "./timeline-rows";

const ICONS = { request: MessageSquare, edit: Pencil, loop: Repeat, check: FlaskConical, write: SquareTerminal };
/** Thousands of rows would take seconds to draw, so only the page that has the chosen one is. */
const ROWS_A_PAGE = 200;
const VIEWS = { all: "All", trouble: "Trouble" };

/** A session in its order. A click, or j and k, chooses the row that is shown beside it. */
export function Timeline({ sessionId, rows }: { sessionId: string; rows: TimelineRow[] }): ReactNode {
  const router = useRouter();
  const [view, setView] = useState("all");
  const [isLoading, startTransition] = useTransition();
  const [chosen, setChosen] = useOptimistic(useSearchParams().get("step"));
  const shown = view === "all" ? rows : troubleIn(rows);
  const current = shown.find(({ id, folded }) => id === chosen || folded?.includes(chosen ?? ""));
  const place = current ? shown.indexOf(current) : -1;
  const start = Math.max(0, place - (place % ROWS_A_PAGE));
  const linkTo = (row: TimelineRow | undefined, text: string): ReactNode =>
    row && (
      <li>
        <a href={stepHref(row.id)} className="text-accent">
          <Ellipsis /> {text}
        </a>
      </li>
    );

  function choose(step: string | null): void {
    startTransition(() => {
      setChosen(step);
      router.push(storyHref(sessionId, step ?? undefined));
    });
  }
  function onClick(event: MouseEvent): void {
    const link = event.target instanceof Element && event.target.closest("a");
    if (!link || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    choose(new URL(link.href).searchParams.get("step"));
  }
  useShortcut("jk", (key) => {
    const next = place + (key === "j" ? 1 : -1);
    if (next >= -1 && next < shown.length) choose(shown[next]?.id ?? null);
  });

  return (
    <Panel
      flush
      title="Timeline"
      aria-label="Timeline"
      aria-busy={isLoading}
      className="sticky top-14 aria-busy:cursor-progress"
      description="j and k move"
      actions={<Segmented label="Rows to show" options={VIEWS} value={view} onChange={setView} />}
    >
      {/* biome-ignore lint/a11y/useKeyWithClickEvents: it handles the clicks of its links, which Enter makes too. */}
      <ol onClick={onClick} className="timeline">
        <li>
          <a href={storyHref(sessionId)} aria-current={chosen === null}>
            <LayoutList /> <span className="font-medium">The whole session</span>
          </a>
        </li>
        {linkTo(shown[start - 1], "Earlier steps")}
        {shown.slice(start, start + ROWS_A_PAGE).map((row) => (
          <Row key={row.id} row={row} isCurrent={row === current} />
        ))}
        {linkTo(shown[start + ROWS_A_PAGE], "Later steps")}
      </ol>
    </Panel>
  );
}

/** What went wrong, each under the request that it came of. */
function troubleIn(rows: TimelineRow[]): TimelineRow[] {
  return rows
    .filter(({ tone, kind }) => kind === "request" || tone === "danger" || tone === "warning")
    .filter(({ kind }, place, kept) => kind !== "request" || (kept[place + 1]?.kind ?? "request") !== "request");
}

/** Only the list moves: `scrollIntoView` would take the page along. */
function reveal(row: HTMLElement | null): void {
  const list = row?.closest("ol");
  if (!row || !list) return;
  const top = row.offsetTop - list.scrollTop;
  if (top < 0 || top + row.offsetHeight > list.clientHeight) list.scrollTop = row.offsetTop - list.clientHeight / 2;
}

const Row = memo(function Row({ row, isCurrent }: { row: TimelineRow; isCurrent: boolean }): ReactNode {
  const { kind, text, note, tone, detail } = row;
  const Icon = ICONS[kind];
  return (
    <li>
      <a ref={isCurrent ? reveal : null} href={stepHref(row.id)} aria-current={isCurrent} data-kind={kind} title={text}>
        <Icon />
        <span
          dir={kind === "request" ? "auto" : undefined}
          className={clsx(kind !== "request" && (kind === "check" ? "truncate" : "cut-start"))}
        >
          {text}
        </span>{" "}
        {note && <Badge tone={tone}>{note}</Badge>} {detail && <small>{detail}</small>}
      </a>
    </li>
  );
});
