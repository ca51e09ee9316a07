import type { ReactNode } from "react";
import { formatDuration, plural } from "@/app/components/ui/format";
import type { PageRun } from "@/lib/session/view/page-view";
import { Disclosure } from "./step-frame";

/** The run's events, as they went to stderr. It is open while they come. */
export function EventLog({ run, isLive }: { run: PageRun; isLive: boolean }): ReactNode {
  const began = Date.parse(run.created_at);
  const rows = run.events.map(({ at, event, fields }, order) => ({
    order,
    event,
    time: formatDuration(Math.max(0, at - began)),
    details: Object.entries(fields).map(([name, value]) => `${name}=${value}`),
  }));
  return (
    <Disclosure summary={plural(rows.length, "event")} opensItself={isLive}>
      <ol aria-label="Events" className="font-mono text-[11px]">
        {rows.map(({ order, event, time, details }) => (
          <li key={order} className="flex gap-3 leading-[1.125rem]">
            <span className="w-20 shrink-0 text-right text-muted">{time}</span>
            <span className="wrap-anywhere">
              {event} <span className="text-muted">{details.join(" ")}</span>
            </span>
          </li>
        ))}
      </ol>
    </Disclosure>
  );
}
