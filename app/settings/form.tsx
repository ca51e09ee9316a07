"use client";

// The one way in which this page's forms hold, save and revert what is typed.

import clsx from "clsx";
import { Check, Trash2 } from "lucide-react";
import { type ComponentProps, type ReactNode, type SyntheticEvent, useLayoutEffect, useState } from "react";
import { ActionButton, type ActionButtonProps } from "@/app/components/ui/action-button";
import { Button } from "@/app/components/ui/button";
import { Field, Input } from "@/app/components/ui/form";
import { ProblemCallout } from "@/app/components/ui/notices";
import { type Request, useRequest } from "@/app/components/ui/use-request";
import type { Result } from "@/lib/protocol/result";

/** The text of each field, by its name. */
export type Texts = Record<string, string | undefined>;

/** What has been typed over a form's saved texts. */
export interface Draft {
  /** The fields that differ from what is saved. */
  changes: Texts;
  changed: boolean;
  request: Request<void>;
  textOf: (name: string) => string;
  /** The props that tie a control to a field. */
  bind: (name: string) => { value: string; onChange: (event: { target: { value: string } }) => void };
  set: (texts: Texts) => void;
  revert: () => void;
  save: (then?: () => void) => void;
  /** Set for the editor of one item, which goes away once it is saved or cancelled. */
  close?: () => void;
}

export function useDraft(saved: Texts, send: (changes: Texts) => Promise<Result<void>>, close?: () => void): Draft {
  const [typed, setTyped] = useState<Texts>({});
  const request = useRequest<void>();
  const changes = differences(typed, saved);
  const textOf = (name: string): string => typed[name] ?? saved[name] ?? "";
  const update = (next: (now: Texts) => Texts): void => {
    setTyped(next);
    request.clear();
  };
  const set = (texts: Texts): void => update((now) => ({ ...now, ...texts }));
  const save: Draft["save"] = (then) => {
    const onSaved = (): void => {
      setTyped((now) => differences(now, typed));
      then?.();
    };
    request.send(() => send(changes), onSaved);
  };
  // A save lasts until the page is drawn again. What was typed by then stays, and keeps an editor open.
  const isSettled = request.result?.ok === true && Object.keys(typed).length === 0;
  useLayoutEffect(() => void (isSettled && close?.()));
  const bind: Draft["bind"] = (name) => ({
    value: textOf(name),
    onChange: ({ target }) => set({ [name]: target.value }),
  });
  const changed = close !== undefined || Object.keys(changes).length > 0;
  return { changes, changed, request, textOf, bind, set, revert: close ?? (() => update(() => ({}))), save, close };
}

function differences(texts: Texts, from: Texts): Texts {
  return Object.fromEntries(Object.entries(texts).filter(([name, text]) => text !== undefined && text !== from[name]));
}

interface SaveFormProps {
  label: string;
  draft: Draft;
  /** A save under a new name ends this form, so it takes no typing meanwhile. */
  renames?: boolean;
  /** More buttons, after Save. */
  actions?: ReactNode;
  children: ReactNode;
}

/** Fields with a Save button, and what became of saving. */
export function SaveForm({ label, draft, renames, actions, children }: SaveFormProps): ReactNode {
  const { request, changed } = draft;
  return (
    <Form aria-label={label} onSubmit={draft.save}>
      <fieldset disabled={renames && request.busy} className="min-w-0 space-y-3">
        {children}
      </fieldset>
      <ProblemCallout problem={request.problem} />
      <div className="flex flex-wrap items-center gap-2">
        <Button type="submit" variant={changed ? "primary" : "secondary"} busy={request.busy} disabled={!changed}>
          Save
        </Button>
        {actions}
        {changed && (
          <Button variant="ghost" onClick={draft.revert}>
            {draft.close ? "Cancel" : "Revert"}
          </Button>
        )}
        <span role="status" className="flex items-center gap-1 text-xs text-success">
          {request.result?.ok && !changed && (
            <>
              <Check className="size-3.5" /> Saved
            </>
          )}
        </span>
      </div>
    </Form>
  );
}

type FormProps = Omit<ComponentProps<"form">, "onSubmit"> & { onSubmit: () => void };

/** A form that the page sends by itself. */
export function Form({ onSubmit, className = "space-y-3", ...rest }: FormProps): ReactNode {
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    onSubmit();
  };
  return <form className={className} onSubmit={submit} {...rest} />;
}

type TextFieldProps = ComponentProps<"input"> & { label: string; hint?: string; code?: boolean };

/** A labelled box for one line: a name, a number, or with `code` a command. */
export function TextField({ label, hint, code, className, ...input }: TextFieldProps): ReactNode {
  return (
    <Field label={label} hint={hint} className={className}>
      <Input spellCheck={false} autoComplete="off" className={clsx(code && "font-mono text-xs")} {...input} />
    </Field>
  );
}

/** The options of a `Select`, from each value's label. */
export function Options({ of }: { of: Texts | undefined }): ReactNode {
  return Object.entries(of ?? {}).map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
}

/** How the buttons of one item in a list look. */
export const SMALL = { size: "sm", variant: "ghost" } as const;

/** Asks once more before it deletes, by a button that says `confirm`. It belongs in a wrapping flex row. */
export function DeleteButton<Value>(props: ActionButtonProps<Value> & { confirm?: string }): ReactNode {
  const { confirm = "Delete for good", action, onDone, ...look } = props;
  const [isAsking, setIsAsking] = useState(false);
  return (
    <>
      {isAsking && (
        <ActionButton {...look} variant="danger" action={action} onDone={onDone}>
          {confirm}
        </ActionButton>
      )}
      <Button {...look} icon={isAsking ? undefined : Trash2} onClick={() => setIsAsking(!isAsking)}>
        {isAsking ? "Keep" : "Delete"}
      </Button>
    </>
  );
}

/** The items of a list that was typed with commas. */
export function splitList(text: string): string[] {
  return text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
}
