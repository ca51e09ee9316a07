import type { ReactNode } from "react";
import { similarHref } from "@/app/components/links";
import { TextLink } from "@/app/components/ui/button";
import { formatCount } from "@/app/components/ui/format";
import { Panel } from "@/app/components/ui/page-layout";
import { isQueryKey } from "@/lib/query/keys";
import type { Trace } from "@/lib/traces/trace-format";

const FIELDS = [
  "experiment",
  "variant",
  "protocol_default",
  "protocol_attempts",
  "protocol_repair_attempt",
  "protocol_fallback_reason",
  "protocol_fallback_stage",
  "repair_injected_sha256",
  "repair_injected_paths",
  "notes_injected",
  "online_context_injected",
  "online_context_dropped",
] as const;

type Field = (typeof FIELDS)[number];

// A column beside the panels where there is room, and a band between them where there is not.
const LIST = "flex flex-wrap gap-x-4 gap-y-1 font-mono text-[11px] min-[85rem]:flex-col";
const SECTION = `${LIST} px-3 py-2 not-first:border-t empty:hidden`;

/** The fields that say how a run went, under the names that they have in the file and in a query. Those that are set lead. */
export function FieldsPanel({ trace }: { trace: Trace }): ReactNode {
  // An agent's call spoke no protocol of ours.
  const fields = trace.agent ? [] : FIELDS.filter((name) => name in trace);
  const set = fields.filter((name) => lastOf(trace[name]) !== null);
  const unset = fields.filter((name) => !set.includes(name));
  const labels = Object.entries(trace.labels ?? {});
  const fieldRow = (name: Field): ReactNode => row(name, fieldValue(name, trace[name] ?? null));
  return (
    <Panel
      flush
      aria-label="Fields"
      className="top-15 min-[85rem]:sticky min-[85rem]:col-start-2 min-[85rem]:row-span-2 min-[85rem]:row-start-1"
    >
      {set.length > 0 && <dl className={SECTION}>{set.map(fieldRow)}</dl>}
      {labels.length > 0 && (
        <ul aria-label="Labels" className={SECTION}>
          <li className="font-semibold">labels</li>
          {labels.map(([key, value]) => (
            <li key={key} className="wrap-anywhere">
              <TextLink href={similarHref("label", `${key}=${value}`)}>
                {value === "" ? key : `${key}=${value}`}
              </TextLink>
            </li>
          ))}
        </ul>
      )}
      <Figures name="context_stats" figures={trace.context_stats} />
      <Figures name="cache_stats" figures={trace.cache_stats} />
      <dl className={SECTION}>{unset.map(fieldRow)}</dl>
    </Panel>
  );
}

function row(name: string, value: ReactNode): ReactNode {
  return (
    <div key={name} className="flex min-w-0 flex-wrap gap-x-1.5 wrap-anywhere">
      <dt className="text-muted">{name}</dt>
      <dd className="ml-auto min-w-0">{value}</dd>
    </div>
  );
}

/** A value, or the last of a list. Null where the field is not set. */
function lastOf(value: Trace[Field] | null): string | number | true | null {
  const last = Array.isArray(value) ? value.at(-1) : value;
  return last === undefined || last === false ? null : last;
}

/** A value that is set stands out, and links to the traces that share it. */
function fieldValue(name: Field, value: Trace[Field] | null): ReactNode {
  const text = typeof value === "string" ? value : JSON.stringify(value);
  const last = lastOf(value);
  if (last === null) return <span className="text-muted">{text}</span>;
  if (!isQueryKey(name)) return <span className="font-semibold">{text}</span>;
  return (
    <TextLink href={similarHref(name, String(last))} className="font-semibold">
      {text}
    </TextLink>
  );
}

function Figures({ name, figures }: { name: string; figures: Record<string, number> | null }): ReactNode {
  if (!figures) return null;
  const rows = Object.entries(figures).flatMap(([key, figure]) =>
    figure === 0 ? [] : [row(key, formatCount(figure))],
  );
  return (
    <div className={SECTION}>
      <h2 className="font-semibold">
        {name} {rows.length === 0 && <span className="font-normal text-muted">all 0</span>}
      </h2>
      {rows.length > 0 && <dl className={LIST}>{rows}</dl>}
    </div>
  );
}
