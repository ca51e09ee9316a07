"use client";

import { Copy, Pencil } from "lucide-react";
import { type ReactNode, useState } from "react";
import { ActionButton } from "@/app/components/ui/action-button";
import { Badge } from "@/app/components/ui/badge";
import { Button } from "@/app/components/ui/button";
import { Field, Textarea } from "@/app/components/ui/form";
import { Sentence } from "@/app/components/ui/notices";
import { rulesFor } from "@/lib/run/prompts/rules";
import type { NamedPrompt } from "@/lib/settings/named-prompts";
import { SETTINGS } from "@/lib/settings/setting-table";
import type { SettingView } from "@/lib/settings/settings";
import { keepPrompt, removeNamed, saveTypedSettings } from "./actions";
import { DeleteButton, SaveForm, SMALL, TextField, useDraft } from "./form";

const SLOTS =
  "`{{actions}}` stands for the protocol's actions, `{{protocol}}` for its number, and `{{research}}` for the rule on web searches. A text that explains no action is followed by the default rules.";

interface NamedPromptProps {
  workspaceId: string;
  prompt: NamedPrompt;
  /** The setting that says which prompt sessions use. */
  chosen: SettingView;
}

export function PromptItem({ workspaceId, prompt, chosen }: NamedPromptProps): ReactNode {
  const [mode, setMode] = useState<"show" | "edit" | "copy">("show");
  const { name, text } = prompt;
  const isChosen = chosen.value === name;
  const isFixed = chosen.source === "environment";
  const isOwn = name !== SETTINGS.prompt.default;
  const buttons = (
    <>
      {!isChosen && !isFixed && (
        <ActionButton {...SMALL} action={() => saveTypedSettings(workspaceId, { prompt: name })}>
          Use in sessions
        </ActionButton>
      )}
      <Button {...SMALL} icon={Copy} onClick={() => setMode("copy")}>
        Change a copy
      </Button>
      {isOwn && (
        <Button {...SMALL} icon={Pencil} onClick={() => setMode("edit")}>
          Edit
        </Button>
      )}
      {isOwn && !isChosen && <DeleteButton {...SMALL} action={() => removeNamed("prompt", name)} />}
    </>
  );
  return (
    <article aria-label={`Prompt ${name}`} className="space-y-1.5">
      <div className="flex flex-wrap items-center gap-1">
        <div className="flex flex-1 items-center gap-2">
          <h3 className="font-medium">{name}</h3>
          {isChosen && <Badge tone="accent">used by sessions{isFixed && ", as PAPAYU_PROMPT says"}</Badge>}
        </div>
        {mode === "show" && buttons}
      </div>
      {mode === "show" ? (
        <details>
          <summary className="text-xs text-muted">Read it, with the actions of protocol v3</summary>
          <pre className="mt-1 rounded-md bg-subtle p-2.5 font-mono text-xs whitespace-pre-wrap wrap-anywhere">
            {rulesFor(3, false, text)}
          </pre>
        </details>
      ) : (
        <PromptEditor from={prompt} isCopy={mode === "copy"} close={() => setMode("show")} />
      )}
    </article>
  );
}

function PromptEditor({ from, isCopy, close }: { from: NamedPrompt; isCopy: boolean; close: () => void }): ReactNode {
  const saved = { name: isCopy ? "" : from.name, text: from.text };
  const draft = useDraft(saved, (changes) => keepPrompt({ ...saved, ...changes }, isCopy ? null : from.name), close);
  const hint = `For your copy of ${from.name}.`;
  return (
    <SaveForm label={isCopy ? "New prompt" : `Edit ${from.name}`} draft={draft} renames={isCopy}>
      {/* Sessions and commands know a prompt by its name, so that stays. */}
      {isCopy && <TextField label="Name" hint={hint} className="max-w-64" autoFocus required {...draft.bind("name")} />}
      <Field label="Rules" hint={<Sentence text={SLOTS} />}>
        <Textarea rows={18} spellCheck={false} className="font-mono text-xs" {...draft.bind("text")} />
      </Field>
    </SaveForm>
  );
}
