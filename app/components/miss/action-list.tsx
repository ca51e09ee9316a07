import clsx from "clsx";
import type { ReactNode } from "react";
import { shorten } from "@/lib/protocol/unicode";
import { actionsIn, type JsonObject, listIn, objectIn, textIn } from "@/lib/traces/loose-json";
import { Badge } from "../ui/badge";

const MAX_LISTED = 200;
const MAX_FIELD_CHARS = 2000;

const TINTS = new Map([
  ["before", "bg-danger-soft/60"],
  ["after", "bg-success-soft/60"],
]);

/** A reply's actions, field by field. They may be another program's, so no shape is taken for granted. */
export function ActionList({ actions, isAgents }: { actions: unknown[]; isAgents?: boolean }): ReactNode {
  // Another agent sent neither of these. They are added so that the engine can judge its call.
  const sent = (fields: JsonObject): JsonObject => (isAgents ? { ...fields, base_sha256: null, anchor: null } : fields);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
    <ol aria-label="Actions" tabIndex={0} className="max-h-120 divide-y overflow-y-auto text-xs -outline-offset-2">
      {actionsIn(actions.slice(0, MAX_LISTED)).map(({ kind, path, edits, ...fields }, index) => (
        <li key={index} className="space-y-1.5 px-3 py-2.5">
          <p className="flex flex-wrap items-center gap-2">
            <Badge>{textIn(kind) ?? "no kind"}</Badge>
            <span className="font-mono font-medium wrap-anywhere">{textIn(path)}</span>
            {Array.isArray(edits) && edits.length === 0 && <span className="text-muted">with no edits</span>}
          </p>
          <Fields fields={sent(fields)} />
          {listIn(edits)
            .slice(0, MAX_LISTED)
            .map((edit, editIndex) => (
              <Fields key={editIndex} fields={sent(objectIn(edit) ?? {})} />
            ))}
        </li>
      ))}
    </ol>
  );
}

function Fields({ fields }: { fields: JsonObject }): ReactNode {
  const given = Object.entries(fields).filter(([, value]) => value !== null && value !== undefined);
  if (given.length === 0) return null;
  return (
    <dl className="overflow-clip rounded-md border font-mono">
      {given.map(([name, value]) => (
        <div key={name} className={clsx("flex gap-2 px-2 py-1", TINTS.get(name))}>
          <dt className="w-24 shrink-0 text-muted wrap-anywhere">{name}</dt>
          <dd className="min-w-0 whitespace-pre-wrap wrap-anywhere [tab-size:4]">
            {shorten(typeof value === "string" ? value : JSON.stringify(value), MAX_FIELD_CHARS)}
          </dd>
        </div>
      ))}
    </dl>
  );
}
