"use client";

import { type ReactNode, useState } from "react";
import { Button } from "@/app/components/ui/button";
import { Callout } from "@/app/components/ui/callout";
import { Input } from "@/app/components/ui/form";
import { formatBytes, plural } from "@/app/components/ui/format";
import { useRequest } from "@/app/components/ui/use-request";
import type { WithSessions } from "@/lib/session/store/prune-sessions";
import type { Prunable, Pruned } from "@/lib/traces/prune";
import { findPrunable, pruneNow } from "./actions";
import { RefusalCallout } from "./save-form";

/** It asks twice, since nothing that is pruned comes back: first what would go, then its removal. */
export function PruneForm({ workspaceId }: { workspaceId: string }): ReactNode {
  const [typed, setTyped] = useState("30");
  const found = useRequest<WithSessions<Prunable>>();
  const pruned = useRequest<WithSessions<Pruned>>();
  const days = Number(typed);
  const confirm = (
    <>
      <Button
        variant="danger"
        busy={pruned.busy}
        onClick={() => pruned.send(() => pruneNow(workspaceId, days), found.clear)}
      >
        Remove for good
      </Button>
      <Button variant="ghost" disabled={pruned.busy} onClick={found.clear}>
        Cancel
      </Button>
    </>
  );
  return (
    <form
      aria-label="Prune"
      className="space-y-3"
      onSubmit={(event) => {
        event.preventDefault();
        pruned.clear();
        found.send(() => findPrunable(workspaceId, days));
      }}
    >
      <div className="grid grid-cols-[11rem_minmax(0,18rem)_minmax(0,1fr)] items-center gap-x-4">
        <label htmlFor="prune-days" className="font-medium">
          Older than, in days
        </label>
        <div className="flex gap-2">
          <Input
            id="prune-days"
            className="w-28 tabular-nums"
            inputMode="numeric"
            // The age that is confirmed must be the age that was counted.
            readOnly={found.busy || pruned.busy}
            value={typed}
            onChange={({ target }) => {
              setTyped(target.value);
              found.clear();
            }}
          />
          <Button type="submit" busy={found.busy} disabled={typed.trim() === "" || pruned.busy}>
            Prune…
          </Button>
        </div>
        <p className="text-xs text-muted">
          Goldens, experiments, open runs and their sessions, traces with a note and those that another program wrote
          always stay.
        </p>
      </div>
      {found.result?.ok && (
        <Callout tone="warning" title={`This removes ${describe(found.result.value)}.`} actions={confirm}>
          {found.result.value.undo.count > 0
            ? `It also takes ${plural(found.result.value.undo.count, "change")} off the undo history, for good.`
            : "The undo history stays as it is."}
        </Callout>
      )}
      {pruned.result?.ok && (
        <Callout tone="success" title={`Removed ${describe(pruned.result.value)}.`}>
          {plural(pruned.result.value.undo.count, "change")} left the undo history.
        </Callout>
      )}
      <RefusalCallout result={pruned.result ?? found.result} />
    </form>
  );
}

function describe({ traces, objects, sessions }: WithSessions<Prunable>): string {
  const size = formatBytes(traces.bytes + objects.bytes + sessions.bytes);
  return `${plural(traces.count, "trace")}, ${plural(objects.count, "object")} and ${plural(sessions.count, "session")} (${size})`;
}
