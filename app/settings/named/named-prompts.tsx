"use client";

import { Copy, Pencil } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Badge } from "@/app/components/ui/badge";
import { Button } from "@/app/components/ui/button";
import { Callout } from "@/app/components/ui/callout";
import { Field, Input, Textarea } from "@/app/components/ui/form";
import { Sentence } from "@/app/components/ui/sentence";
import { useRequest } from "@/app/components/ui/use-request";
import { rulesFor } from "@/lib/run/prompts/rules";
import type { NamedPrompt } from "@/lib/settings/named-prompts";
import type { SettingView } from "@/lib/settings/settings";
import { DeleteButton } from "../delete-button";
import { RefusalCallout, SaveForm, useUnlessRetyped } from "../save-form";
import { choosePrompt, dropPrompt, keepPrompt } from "./actions";

const SLOTS =
  "`{{actions}}` stands for the protocol's actions, `{{protocol}}` for its number, and `{{research}}` for the rule on web searches. A text that explains no action is followed by the default rules.";

/** The first prompt is the built-in one. `chosen` is the setting that says which one sessions use. */
export function NamedPrompts({ prompts, chosen }: { prompts: NamedPrompt[]; chosen: SettingView }): ReactNode {
  return (
    <>
      {!prompts.some(({ name }) => name === chosen.value) && (
        <div>
          <Callout tone="warning">
            Sessions are set to a prompt that is not saved, so they can't start. Choose one.
          </Callout>
        </div>
      )}
      {prompts.map((prompt, at) => (
        <PromptItem key={prompt.name} prompt={prompt} isBuiltIn={at === 0} chosen={chosen} />
      ))}
    </>
  );
}

function PromptItem({
  prompt,
  isBuiltIn,
  chosen,
}: {
  prompt: NamedPrompt;
  isBuiltIn: boolean;
  chosen: SettingView;
}): ReactNode {
  const [mode, setMode] = useState<"show" | "edit" | "copy">("show");
  const request = useRequest<void>();
  const { name, text } = prompt;
  const isChosen = chosen.value === name;
  const small = { size: "sm", variant: "ghost" } as const;
  return (
    <article aria-label={`Prompt ${name}`} className="space-y-1.5">
      <div className="flex items-center gap-2">
        <h3 className="font-medium">{name}</h3>
        {isChosen && (
          <Badge tone="accent">
            used by sessions{chosen.source === "environment" && `, as ${chosen.variable} says`}
          </Badge>
        )}
        {mode === "show" && (
          <div className="ml-auto flex shrink-0 items-center gap-1">
            {!isChosen && chosen.source !== "environment" && (
              <Button {...small} onClick={() => request.send(() => choosePrompt(name))}>
                Use in sessions
              </Button>
            )}
            <Button {...small} icon={Copy} onClick={() => setMode("copy")}>
              Change a copy
            </Button>
            {!isBuiltIn && (
              <Button {...small} icon={Pencil} onClick={() => setMode("edit")}>
                Edit
              </Button>
            )}
            {!isBuiltIn && !isChosen && (
              <DeleteButton busy={request.busy} onDelete={() => request.send(() => dropPrompt(name))} />
            )}
          </div>
        )}
      </div>
      {mode === "show" ? (
        <details>
          <summary className="text-xs text-muted">Read it, with the actions of protocol v3</summary>
          <pre className="mt-1 rounded-md bg-subtle p-2.5 font-mono text-xs whitespace-pre-wrap wrap-anywhere">
            {rulesFor(3, false, text)}
          </pre>
        </details>
      ) : (
        <PromptEditor from={prompt} isCopy={mode === "copy"} onDone={() => setMode("show")} />
      )}
      <RefusalCallout result={request.result} />
    </article>
  );
}

function PromptEditor({ from, isCopy, onDone }: { from: NamedPrompt; isCopy: boolean; onDone: () => void }): ReactNode {
  const [typed, setTyped] = useState({ name: isCopy ? "" : from.name, text: from.text });
  const closeIfSaved = useUnlessRetyped(typed, onDone);
  const request = useRequest<void>();
  return (
    <SaveForm
      label={isCopy ? "New prompt" : `Edit ${from.name}`}
      request={request}
      changed
      locked={request.busy && isCopy}
      onSave={() => request.send(() => keepPrompt(typed, isCopy ? null : from.name), closeIfSaved)}
      onRevert={onDone}
      revertLabel="Cancel"
    >
      {/* Sessions and commands know a prompt by its name, so that stays. */}
      {isCopy && (
        <Field label="Name" hint={`For your copy of ${from.name}.`} className="max-w-64">
          <Input
            autoFocus
            required
            value={typed.name}
            onChange={({ target }) => setTyped({ ...typed, name: target.value })}
          />
        </Field>
      )}
      <Field label="Rules" hint={<Sentence text={SLOTS} />}>
        <Textarea
          rows={18}
          spellCheck={false}
          className="font-mono text-xs"
          value={typed.text}
          onChange={({ target }) => setTyped({ ...typed, text: target.value })}
        />
      </Field>
    </SaveForm>
  );
}
