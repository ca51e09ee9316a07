import clsx from "clsx";
import Link from "next/link";
import type { ReactNode } from "react";
import { formatCount } from "@/app/components/ui/format";
import { Panel } from "@/app/components/ui/panel";
import { isQueryKey } from "@/lib/query/keys";
import type { Trace } from "@/lib/traces/trace-format";
import { similarHref } from "../links";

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
const ROW = "flex min-w-0 flex-wrap justify-between gap-x-1.5";
const SECTION = "px-3 py-2 not-first:border-t";

/** The fields that say how a run went, under the names that they have in the file and in a query. Those that are set lead. */
export function FieldsPanel({ trace }: { trace: Trace }): ReactNode {
  // An agent's call spoke no protocol of ours.
  const fields = trace.agent ? [] : FIELDS;
  const set = fields.filter((name) => lastOf(trace[name]) !== null);
  const unset = fields.filter((name) => !set.includes(name));
  const labels = Object.entries(trace.labels ?? {});
  const rows = (names: Field[]): ReactNode =>
    names.map((name) => (
      <div key={name} className={ROW}>
        <dt className="text-muted">{name}</dt>
        <dd className="ml-auto min-w-0 wrap-anywhere">
          <FieldValue name={name} value={trace[name] ?? null} />
        </dd>
      </div>
    ));
  return (
    <Panel
      flush
      aria-label="Fields"
      className="top-15 min-[85rem]:sticky min-[85rem]:col-start-2 min-[85rem]:row-span-2 min-[85rem]:row-start-1"
    >
      {set.length > 0 && <dl className={clsx(LIST, SECTION)}>{rows(set)}</dl>}
      {labels.length > 0 && (
        <ul aria-label="Labels" className={clsx(LIST, SECTION)}>
          <li className="font-semibold">labels</li>
          {labels.map(([key, value]) => (
            <li key={key} className="wrap-anywhere">
              <Link prefetch={false} href={similarHref("label", `${key}=${value}`)} className="link">
                {value === "" ? key : `${key}=${value}`}
              </Link>
            </li>
          ))}
        </ul>
      )}
      <Figures name="context_stats" figures={trace.context_stats} />
      <Figures name="cache_stats" figures={trace.cache_stats} />
      <dl className={clsx(LIST, SECTION, "empty:hidden")}>{rows(unset.filter((name) => name in trace))}</dl>
    </Panel>
  );
}

/** A value, or the last of a list. Null where the field is not set. */
function lastOf(value: Trace[Field] | null): string | number | true | null {
  const last = Array.isArray(value) ? value.at(-1) : value;
  return last === undefined || last === false ? null : last;
}

/** A value that is set stands out, and links to the traces that share it. */
function FieldValue({ name, value }: { name: Field; value: Trace[Field] | null }): ReactNode {
  const text = typeof value === "string" ? value : JSON.stringify(value);
  const last = lastOf(value);
  if (last === null) return <span className="text-muted">{text}</span>;
  if (!isQueryKey(name)) return <span className="font-semibold">{text}</span>;
  return (
    <Link prefetch={false} href={similarHref(name, String(last))} className="link font-semibold">
      {text}
    </Link>
  );
}

function Figures({ name, figures }: { name: string; figures: Record<string, number> | null }): ReactNode {
  if (!figures) return null;
  const entries = Object.entries(figures);
  const nonZero = entries.filter(([, figure]) => figure !== 0);
  return (
    <div className={clsx(SECTION, "flex flex-wrap gap-x-4 gap-y-1 min-[85rem]:flex-col")}>
      <h2 className="font-mono text-[11px] font-semibold">
        {name}
        {nonZero.length === 0 && <span className="font-normal text-muted"> all 0</span>}
      </h2>
      {nonZero.length > 0 && (
        <dl className={LIST}>
          {nonZero.map(([key, figure]) => (
            <div key={key} className={ROW}>
              <dt className="text-muted wrap-anywhere">{key}</dt>
              <dd>{formatCount(figure)}</dd>
            </div>
          ))}
        </dl>
      )}
    </div>
  );
}
