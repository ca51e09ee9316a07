"use client";

import type { RefObject } from "react";
import { type ReactNode, useRef } from "react";
import { QueryLink } from "@/app/components/inspector/navigation";
import { useShortcut } from "@/app/components/inspector/use-shortcut";
import { Badge, CodeBadge, OutcomeBadge } from "@/app/components/ui/badge";
import { formatCount } from "@/app/components/ui/format";
import { RelativeTime } from "@/app/components/ui/relative-time";
import { SaveGoldenButton } from "@/app/goldens/save-golden-button";
import type { TraceRow } from "@/lib/search/query/trace-rows";

/** The rows, each a real link. j and k move between them, and Enter opens one. */
export function TraceTable({ rows }: { rows: TraceRow[] }): ReactNode {
  const body = useRef<HTMLTableSectionElement>(null);
  const remember = useRowKeys(body);

  return (
    <table className="data-table trace-table" aria-label="Traces">
      <thead>
        <tr>
          <th className="w-21">Time</th>
          <th className="w-27">Outcome</th>
          <th>Request, codes and cause</th>
          <th className="hidden w-52 xl:table-cell">Path</th>
          <th className="w-18">Protocol</th>
          <th className="w-15 text-right">Tokens</th>
          <th className="w-11">
            <span className="sr-only">Golden</span>
          </th>
        </tr>
      </thead>
      <tbody ref={body} onFocus={remember}>
        {rows.map((row) => (
          <Row key={row.trace_id} row={row} />
        ))}
      </tbody>
    </table>
  );
}

function Row({ row }: { row: TraceRow }): ReactNode {
  const { trace_id, goal, mode, path, path_count, tokens } = row;
  const where = path && `${path}${path_count > 1 ? ` +${path_count - 1}` : ""}`;
  const tags = [
    row.scripted && "scripted",
    row.source === "papa-yu" && "papa-yu",
    mode === "online" && "research",
    row.undone && "undone",
  ];
  return (
    <tr data-trace={trace_id}>
      <td>
        <RelativeTime at={row.created_at} />
      </td>
      <td>
        <OutcomeBadge outcome={row.outcome} />
      </td>
      <td>
        <div className="line text-sm text-ink">
          <QueryLink href={`/traces/${encodeURIComponent(trace_id)}`} className="row-link">
            {goal || (path ? `Edit ${path}` : `Trace ${trace_id.slice(0, 15)}`)}
          </QueryLink>
          {tags.map((tag) => tag && <Badge key={tag}>{tag}</Badge>)}
        </div>
        <Trouble row={row} path={where && <div className="path xl:hidden">{where}</div>} />
      </td>
      <td className="path max-xl:hidden">{where}</td>
      <td>{row.protocol_attempts.join(" → ")}</td>
      <td className="text-right">{tokens > 0 ? formatCount(tokens) : "–"}</td>
      <td>
        <span className="relative flex">
          {row.outcome !== "running" && mode !== "online" && (
            <SaveGoldenButton traceId={trace_id} savedPath={row.golden} compact />
          )}
        </span>
      </td>
    </tr>
  );
}

/** The codes that a run met, and the cause in a line. `path` stands here where it has no column. */
function Trouble({ row, path }: { row: TraceRow; path: ReactNode }): ReactNode {
  const { error_code, error_codes, cause, message } = row;
  const [first, ...others] = error_codes;
  if (!first) return path;
  return (
    <div className="line trouble">
      <CodeBadge code={first} tone={error_code ? "danger" : "warning"} />
      {others.length > 0 && (
        <Badge tone={error_code ? "danger" : "warning"} className="relative" title={others.join("\n")}>
          +{others.length}
          <span className="sr-only">: {others.join(", ")}</span>
        </Badge>
      )}
      {path}
      <span className="truncate">
        {cause && <b>{`${cause}: `}</b>}
        {message?.replaceAll("`", "")}
      </span>
    </div>
  );
}

// It outlives the list, since Back draws a new one in which nothing has the focus.
let lastVisited: string | undefined;

/** Lets j and k move between the rows. Gives the handler that tells it where the focus has been. */
function useRowKeys(body: RefObject<HTMLTableSectionElement | null>): (event: { target: Element }) => void {
  useShortcut("jk", (key) => {
    const rows = [...(body.current?.rows ?? [])];
    const at =
      rows.find((row) => row.contains(document.activeElement)) ??
      rows.find((row) => row.dataset.trace === lastVisited && isInView(row));
    const next = at ? rows[rows.indexOf(at) + (key === "j" ? 1 : -1)] : (rows.find(isInView) ?? rows[0]);
    next?.querySelector("a")?.focus();
  });
  return ({ target }) => {
    lastVisited = target.closest("tr")?.dataset.trace;
  };
}

function isInView(row: Element): boolean {
  const { top, bottom } = row.getBoundingClientRect();
  return bottom > 0 && top < window.innerHeight;
}
