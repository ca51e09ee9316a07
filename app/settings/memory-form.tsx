"use client";

import { type ReactNode, useState } from "react";
import { Field, Input } from "@/app/components/ui/form";
import { useRequest } from "@/app/components/ui/use-request";
import type { Memory } from "@/lib/research/memory";
import { saveMemory } from "./actions";
import { SaveForm, typedSince } from "./save-form";
import { splitList } from "./split-list";

const LABELS: Record<keyof Memory, string> = {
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
  const [typed, setTyped] = useState<Record<string, string>>({});
  const request = useRequest<void>();
  const revert = (): void => setTyped({});
  const patch = Object.fromEntries(
    Object.entries(typed).map(([key, text]) => [key, key.endsWith("_roots") ? splitList(text) : text.trim()]),
  );
  return (
    <SaveForm
      label="Project memory"
      request={request}
      changed={Object.keys(typed).length > 0}
      onSave={() =>
        request.send(
          () => saveMemory(workspaceId, patch),
          () => setTyped((now) => typedSince(typed, now)),
        )
      }
      onRevert={revert}
    >
      <div className="grid grid-cols-2 gap-x-4 gap-y-2">
        {Object.entries(LABELS).map(([key, label]) => (
          <Field key={key} label={label}>
            <Input
              className="font-mono text-xs"
              spellCheck={false}
              value={typed[key] ?? [memory[key as keyof Memory] ?? []].flat().join(", ")}
              onChange={({ target }) => setTyped({ ...typed, [key]: target.value })}
            />
          </Field>
        ))}
      </div>
    </SaveForm>
  );
}
