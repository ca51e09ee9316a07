import clsx from "clsx";
import type { ReactNode } from "react";
import { formatDuration } from "@/app/components/ui/format";
import { Panel } from "@/app/components/ui/panel";
import type { Trace } from "@/lib/traces/trace-format";

const COLOURS = new Map([
  ["VALIDATION_FAILED", "text-danger"],
  ["APPLY_ROLLBACK", "text-danger"],
  ["LLM_RESPONSE_REPAIR_RETRY", "text-warning"],
  ["LLM_RESPONSE_FORMAT_FALLBACK", "text-warning"],
  ["PROTOCOL_FALLBACK", "text-warning"],
  ["PREVIEW_READY", "text-success"],
  ["APPLY_SUCCESS", "text-success"],
]);

/** What the run wrote to stderr. */
export function EventsPanel({ trace }: { trace: Trace }): ReactNode {
  const start = Date.parse(trace.created_at);
  return (
    <Panel flush title="Events" aria-label="Events">
      <table className="data-table font-mono text-xs [&_td]:py-1 [&_td]:align-top [&_th]:font-sans">
        <thead>
          <tr>
            <th>Time (UTC)</th>
            <th className="text-right">Since the start</th>
            <th>Event</th>
            <th className="w-full">Details</th>
          </tr>
        </thead>
        <tbody>
          {trace.events.map(({ at, event, ...fields }, index) => {
            const time = Date.parse(at);
            const isKnown = !Number.isNaN(time);
            return (
              <tr key={index}>
                <td className="whitespace-nowrap text-muted" title={at}>
                  {isKnown ? new Date(time).toISOString().slice(-13, -1) : at}
                </td>
                <td className="text-right whitespace-nowrap text-muted">
                  {isKnown && `+${formatDuration(Math.max(0, time - start))}`}
                </td>
                <td className={clsx("font-medium", COLOURS.get(event))}>{event}</td>
                <td className="wrap-anywhere">
                  {Object.entries(fields).map(([name, value]) => (
                    <span key={name} className="mr-1.5">
                      <span className="text-muted">{name}=</span>
                      {typeof value === "string" ? value : JSON.stringify(value)}{" "}
                    </span>
                  ))}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </Panel>
  );
}
