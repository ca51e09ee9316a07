"use client";

import { ArrowDown, ArrowUp, StickyNote } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { QueryLink } from "@/app/components/inspector/navigation";
import { useShortcut } from "@/app/components/inspector/use-shortcut";
import { Badge, CodeBadge, OutcomeBadge } from "@/app/components/ui/badge";
import { formatCount } from "@/app/components/ui/format";
import { RelativeTime } from "@/app/components/ui/relative-time";
import { SaveGoldenButton } from "@/app/goldens/save-golden-button";
import { RESOLUTIONS } from "@/lib/query/keys";
import { type SortKey, type SortOrder, sortAfterClick } from "@/lib/query/sort-order";
import type { TraceRow } from "@/lib/trace-index/query/trace-rows";
import { type ListPlace, listPageHref, traceInListHref } from "../components/links";

/** The rows, each a real link. j and k move between them, and Enter opens one. */
export function TraceTable({ rows, list, order }: { rows: TraceRow[]; list: ListPlace; order: SortOrder }): ReactNode {
  const body = useRef<HTMLTableSectionElement>(null);
  useShortcut("jk", (key) => moveFocus([...(body.current?.rows ?? [])], key === "j" ? 1 : -1));
  const sortable = (key: SortKey, name: string, className: string): ReactNode => {
    const isAscending = order.direction === "asc";
    const Arrow = isAscending ? ArrowUp : ArrowDown;
    return (
      <th className={className} aria-sort={order.key !== key ? undefined : isAscending ? "ascending" : "descending"}>
        <QueryLink
          href={listPageHref({ query: list.query, sort: sortAfterClick(order, key) })}
          title={`Sort by ${key}`}
          className="inline-flex items-center gap-0.5 hover:text-ink hover:underline"
        >
          {name}
          {order.key === key && <Arrow className="size-3 shrink-0 text-ink" />}
        </QueryLink>
      </th>
    );
  };

  return (
    <table className="data-table trace-table" aria-label="Traces">
      <thead>
        <tr>
          {sortable("time", "Time", "w-21")}
          {sortable("outcome", "Outcome", "w-25")}
          <th>Request, codes and cause</th>
          <th className="hidden w-56 2xl:table-cell">Path</th>
          {sortable("model", "Model", "w-29 xl:w-33")}
          {sortable("tokens", "Tokens", "w-22 text-right")}
          <th className="w-11">
            <span className="sr-only">Golden</span>
          </th>
        </tr>
      </thead>
      <tbody ref={body} onFocus={remember}>
        {rows.map((row) => (
          <Row key={row.trace_id} row={row} href={traceInListHref(row.trace_id, list)} />
        ))}
      </tbody>
    </table>
  );
}

function Row({ row, href }: { row: TraceRow; href: string }): ReactNode {
  const { trace_id, goal, mode, path, path_count, tokens } = row;
  const where = path && `${path}${path_count > 1 ? ` +${path_count - 1}` : ""}`;
  const tags = [
    row.scripted && row.model !== "scripted" && "scripted",
    row.source === "papa-yu" && "papa-yu",
    mode === "online" && "research",
    row.undone && "undone",
    row.variant,
  ];
  return (
    <tr data-trace={trace_id}>
      <td>
        <RelativeTime at={row.created_at} />
      </td>
      <td>
        <OutcomeBadge outcome={row.outcome} />
        {row.resolution && row.resolved_by !== trace_id && (
          <div className="mt-0.5 pl-1.5" title={RESOLUTIONS[row.resolution]}>
            {row.resolution === "open" ? "still open" : `then ${row.resolution}`}
          </div>
        )}
      </td>
      <td>
        <div className="line text-sm text-ink">
          <QueryLink href={href} className="row-link">
            {goal || (path ? `Edit ${path}` : `Trace ${trace_id.slice(0, 15)}`)}
          </QueryLink>
          {tags.map((tag) => tag && <Badge key={tag}>{tag}</Badge>)}
          {row.reviewed && <Badge tone="success">reviewed</Badge>}
        </div>
        <Trouble row={row} path={where && <div className="path 2xl:hidden">{where}</div>} />
        {row.note !== "" && (
          <div className="line mt-0.5">
            <StickyNote role="img" aria-label="Note" className="size-3 shrink-0" />
            <span className="truncate text-ink">{row.note}</span>
          </div>
        )}
      </td>
      <td className="path max-2xl:hidden">{where}</td>
      <td className="model">
        {row.model ?? "–"}
        <div>{row.protocol_attempts.join(" → ")}</div>
      </td>
      <td className="text-right">
        {tokens > 0 ? formatCount(tokens) : "–"}
        {row.cached_tokens > 0 && (
          <div title={`${formatCount(row.cached_tokens)} cached`}>
            {Math.floor((100 * row.cached_tokens) / tokens)}% cached
          </div>
        )}
      </td>
      <td>
        <span className="relative flex">
          {row.outcome !== "running" && mode !== "online" && <SaveGoldenButton traceId={trace_id} compact />}
        </span>
      </td>
    </tr>
  );
}

/** The codes that a run met, and the cause in a line. `path` stands here where it has no column. */
function Trouble({ row, path }: { row: TraceRow; path: ReactNode }): ReactNode {
  const { error_code, error_codes, cause, message, damage, mended } = row;
  const [first, ...others] = error_codes;
  if (!first && damage.length === 0) return path;
  return (
    <div className="line trouble">
      {first && <CodeBadge code={first} tone={error_code && row.outcome !== "discarded" ? "danger" : "warning"} />}
      {damage.length > 0 && (
        <Badge tone={mended ? "neutral" : "warning"}>
          damage: {damage.join(", ")}
          {mended !== null && (mended ? "; mended" : "; not mended")}
        </Badge>
      )}
      {others.length > 0 && (
        <Badge tone={error_code ? "danger" : "warning"} className="relative" title={others.join("\n")}>
          +{others.length}
          <span className="sr-only">: {others.join(", ")}</span>
        </Badge>
      )}
      {path}
      <span className="reason">
        {cause && <b>{`${cause}: `}</b>}
        {message?.replaceAll("`", "")}
      </span>
    </div>
  );
}

// It outlives the list, since Back draws a new one in which nothing has the focus.
let lastVisited: string | undefined;

function remember({ target }: { target: Element }): void {
  lastVisited = target.closest("tr")?.dataset.trace;
}

function moveFocus(rows: HTMLElement[], direction: 1 | -1): void {
  const at =
    rows.find((row) => row.contains(document.activeElement)) ??
    rows.find((row) => row.dataset.trace === lastVisited && isInView(row));
  const next = at ? rows[rows.indexOf(at) + direction] : (rows.find(isInView) ?? rows[0]);
  next?.querySelector("a")?.focus();
}

function isInView(row: Element): boolean {
  const { top, bottom } = row.getBoundingClientRect();
  return bottom > 0 && top < window.innerHeight;
}
