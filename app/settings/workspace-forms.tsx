"use client";

// The forms for what belongs to the open folder, rather than to the user.

import { FolderOpen } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/app/components/ui/button";
import { Input } from "@/app/components/ui/form";
import { formatBytes, plural } from "@/app/components/ui/format";
import { Callout, ProblemCallout } from "@/app/components/ui/notices";
import { useRequest } from "@/app/components/ui/use-request";
import type { Memory } from "@/lib/research/memory";
import type { WithSessions } from "@/lib/session/store/prune-sessions";
import type { Pruned } from "@/lib/traces/prune";
import { findPrunable, openFolder, pruneNow, saveMemory } from "./actions";
import { Form, SaveForm, splitList, TextField, useDraft } from "./form";
import { SETTING_ROW } from "./settings-form";

export function FolderForm({ root }: { root: string }): ReactNode {
  const draft = useDraft({}, ({ folder = "" }) => openFolder(folder));
  const { request } = draft;
  return (
    <Form aria-label="Open another folder" onSubmit={draft.save}>
      <div className="grid grid-cols-[11rem_minmax(0,1fr)] items-center gap-x-4 gap-y-2">
        <span className="font-medium">Open now</span>
        <output className="font-mono text-xs wrap-anywhere">{root}</output>
        <label htmlFor="folder" className="font-medium">
          Another folder
        </label>
        <div className="flex gap-2">
          <Input
            id="folder"
            className="flex-1 font-mono text-xs placeholder:italic"
            placeholder="~/code/my-project"
            spellCheck={false}
            {...draft.bind("folder")}
          />
          <Button type="submit" icon={FolderOpen} busy={request.busy} disabled={draft.textOf("folder").trim() === ""}>
            Open
          </Button>
        </div>
      </div>
      <ProblemCallout problem={request.problem} />
    </Form>
  );
}

const MEMORY_LABELS: Record<keyof Memory, string> = {
  default_test_command: "Test command",
  default_lint_command: "Lint command",
  default_format_command: "Format command",
  build_command: "Build command",
  src_roots: "Source folders, separated by commas",
  test_roots: "Test folders, separated by commas",
  package_manager: "Package manager",
  ci_notes: "Notes on CI",
};

export function MemoryForm({ workspaceId, memory }: { workspaceId: string; memory: Memory }): ReactNode {
  const saved = Object.entries(memory).map(([key, value]) => [key, [value ?? []].flat().join(", ")]);
  const draft = useDraft(Object.fromEntries(saved), (changes) => {
    const patch = Object.entries(changes).map(([key, text = ""]) => [
      key,
      key.endsWith("_roots") ? splitList(text) : text.trim(),
    ]);
    return saveMemory(workspaceId, Object.fromEntries(patch));
  });
  return (
    <SaveForm label="Project memory" draft={draft}>
      <div className="grid grid-cols-2 gap-x-4 gap-y-2">
        {Object.entries(MEMORY_LABELS).map(([key, label]) => (
          <TextField key={key} label={label} code {...draft.bind(key)} />
        ))}
      </div>
    </SaveForm>
  );
}

/** It asks twice, since nothing that is pruned comes back: first what would go, then its removal. */
export function PruneForm({ workspaceId }: { workspaceId: string }): ReactNode {
  const [typed, setTyped] = useState("30");
  const found = useRequest<WithSessions<Pruned>>();
  const pruned = useRequest<WithSessions<Pruned>>();
  const days = Number(typed);
  const prune = (): void => pruned.send(() => pruneNow(workspaceId, days), found.clear);
  const confirm = (
    <>
      <Button variant="danger" busy={pruned.busy} onClick={prune}>
        Remove for good
      </Button>
      <Button variant="ghost" disabled={pruned.busy} onClick={found.clear}>
        Cancel
      </Button>
    </>
  );
  const count = (): void => {
    pruned.clear();
    found.send(() => findPrunable(workspaceId, days));
  };
  return (
    <Form aria-label="Prune" onSubmit={count}>
      <div className={SETTING_ROW}>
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
      <ProblemCallout problem={pruned.problem ?? found.problem} />
    </Form>
  );
}

function describe({ traces, objects, sessions }: WithSessions<Pruned>): string {
  const size = formatBytes(traces.bytes + objects.bytes + sessions.bytes);
  return `${plural(traces.count, "trace")}, ${plural(objects.count, "object")} and ${plural(sessions.count, "session")} (${size})`;
}
