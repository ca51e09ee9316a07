"use client";

import clsx from "clsx";
import Link from "next/link";
import { type ReactNode, useEffect, useRef } from "react";
import { Badge, CodeBadge, OutcomeBadge } from "@/app/components/ui/badge";
import { formatCount, formatDuration, plural } from "@/app/components/ui/format";
import { Panel } from "@/app/components/ui/panel";
import { explainDamage } from "@/lib/engine/damage";
import { explainCause } from "@/lib/engine/diagnosis/causes";
import { explainOrigin } from "@/lib/engine/origin/origins";
import type { SessionEdit, SessionEdits } from "@/lib/reports/session-edits";
import { traceHref } from "../links";

/** The session's edits in their order, with this trace's own marked. */
export function SessionPanel({ session, traceId }: { session: SessionEdits; traceId: string }): ReactNode {
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const own = list.current?.querySelector<HTMLElement>("[aria-current]");
    // Only the list moves: `scrollIntoView` would take the page along.
    if (own) list.current?.scrollTo({ top: own.offsetTop - list.current.clientHeight / 2 });
  }, []);

  return (
    <Panel flush title="Edits in this session" aria-label="Edits in this session" description={summaryOf(session)}>
      <div ref={list} className="relative max-h-96 overflow-y-auto">
        <table className="data-table text-xs [&_td]:py-1 [&_th]:top-0">
          <thead>
            <tr>
              <th className="text-right">#</th>
              <th>File</th>
              <th className="w-full">Result</th>
              <th className="text-right">Tokens</th>
              <th className="text-right">Time</th>
            </tr>
          </thead>
          <tbody>
            {session.edits.map((edit, index) => (
              <EditRow
                key={`${edit.trace_id} ${edit.attempt}`}
                edit={edit}
                number={index + 1}
                isOwn={edit.trace_id === traceId}
              />
            ))}
          </tbody>
        </table>
      </div>
    </Panel>
  );
}

function EditRow({ edit, number, isOwn }: { edit: SessionEdit; number: number; isOwn: boolean }): ReactNode {
  const { trace_id, paths, failure, outcome, damage, try_number, tokens, duration_ms } = edit;
  return (
    <tr aria-current={isOwn || undefined} className={clsx(isOwn && "bg-accent-soft/50")}>
      <td className="text-right text-muted tabular-nums">{number}</td>
      <td className="whitespace-nowrap">
        <Link
          href={traceHref(trace_id)}
          prefetch={false}
          title={paths.join("\n")}
          className="block max-w-80 truncate font-mono hover:underline"
        >
          {paths[0] ?? "The reply"}
          {paths.length > 1 && ` and ${paths.length - 1} more`}
        </Link>
      </td>
      <td>
        <div className="flex flex-wrap items-center gap-1.5">
          {failure ? <CodeBadge code={failure.code} /> : <OutcomeBadge outcome={outcome} />}
          {failure?.cause && <Badge title={explainCause(failure.cause) ?? undefined}>{failure.cause}</Badge>}
          {failure?.origin && (
            <Badge tone="info" title={explainOrigin(failure.origin) ?? undefined}>
              {failure.origin}
            </Badge>
          )}
          {damage.map((kind) => (
            <Badge key={kind} tone="warning" title={explainDamage(kind) ?? undefined}>
              damage: {kind}
            </Badge>
          ))}
          {try_number > 1 && <span className="text-muted">try {try_number} at this file</span>}
        </div>
      </td>
      <td className="text-right text-muted tabular-nums">{tokens === null ? "–" : formatCount(tokens)}</td>
      <td className="text-right whitespace-nowrap text-muted tabular-nums">
        {duration_ms === null ? "–" : formatDuration(duration_ms)}
      </td>
    </tr>
  );
}

function summaryOf({ edits, is_partial }: SessionEdits): string {
  const failed = edits.filter(({ failure }) => failure);
  const sum = (some: SessionEdit[], figure: "tokens" | "duration_ms"): number =>
    some.reduce((total, edit) => total + (edit[figure] ?? 0), 0);
  const costs = [
    sum(failed, "tokens") > 0 &&
      `${formatCount(sum(failed, "tokens"))} of their ${plural(sum(edits, "tokens"), "token")}`,
    sum(failed, "duration_ms") > 0 && formatDuration(sum(failed, "duration_ms")),
  ].filter(Boolean);
  const cost = costs.length > 0 ? `, which took ${costs.join(" and ")}` : "";
  return `${plural(edits.length, "edit")}${is_partial ? " around this one" : ""}; ${failed.length || "none"} failed${cost}`;
}
