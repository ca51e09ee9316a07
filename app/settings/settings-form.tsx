"use client";

import type { ReactNode } from "react";
import type { TypedSettings } from "./actions";
import { SaveForm } from "./save-form";
import { SettingField } from "./setting-field";
import { type Draft, type SettingsProps, useDraft } from "./use-draft";

/** Some settings, saved together. */
export function SettingsForm({ label, ...settings }: SettingsProps & { label: string }): ReactNode {
  return <DraftForm label={label} draft={useDraft(settings)} />;
}

interface DraftFormProps {
  label: string;
  draft: Draft;
  placeholders?: TypedSettings;
  actions?: ReactNode;
  /** Shown above the fields. */
  children?: ReactNode;
}

/** The same, for a section that also fills in the fields itself. */
export function DraftForm({ label, draft, placeholders, actions, children }: DraftFormProps): ReactNode {
  const { request, changed, revert } = draft;
  return (
    <SaveForm label={label} request={request} changed={changed} onSave={draft.save} onRevert={revert} actions={actions}>
      {children}
      <div className="space-y-2">
        {draft.views.map((view) => (
          <SettingField key={view.name} view={view} draft={draft} placeholder={placeholders?.[view.name]} />
        ))}
      </div>
    </SaveForm>
  );
}
