"use client";

import type { ReactNode } from "react";
import type { TypedSettings } from "./actions";
import { SaveForm } from "./save-form";
import { SettingField } from "./setting-field";
import { type EditedSettings, type SettingsProps, useEditedSettings } from "./use-edited-settings";

/** Some settings, saved together. */
export function SettingsForm({ label, ...settings }: SettingsProps & { label: string }): ReactNode {
  return <EditedForm label={label} edited={useEditedSettings(settings)} />;
}

interface EditedFormProps {
  label: string;
  edited: EditedSettings;
  placeholders?: TypedSettings;
  actions?: ReactNode;
  /** Shown above the fields. */
  children?: ReactNode;
}

/** The same, for a section that also fills in the fields itself. */
export function EditedForm({ label, edited, placeholders, actions, children }: EditedFormProps): ReactNode {
  const { request, changed, revert } = edited;
  return (
    <SaveForm
      label={label}
      request={request}
      changed={changed}
      onSave={edited.save}
      onRevert={revert}
      actions={actions}
    >
      {children}
      <div className="space-y-2">
        {edited.views.map((view) => (
          <SettingField key={view.name} view={view} edited={edited} placeholder={placeholders?.[view.name]} />
        ))}
      </div>
    </SaveForm>
  );
}
