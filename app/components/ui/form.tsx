"use client";

import clsx from "clsx";
import { ToggleGroup } from "radix-ui";
import type { ComponentProps, ReactNode } from "react";

const CONTROL = clsx(
  "min-w-0 rounded-md border border-line-strong bg-surface text-ink shadow-xs -outline-offset-1",
  "disabled:bg-subtle disabled:text-muted aria-invalid:border-danger",
);

export function Input({ className, ...rest }: ComponentProps<"input">): ReactNode {
  return <input className={clsx(CONTROL, "h-8 px-2.5", className)} {...rest} />;
}

export function Textarea({ className, ...rest }: ComponentProps<"textarea">): ReactNode {
  return <textarea className={clsx(CONTROL, "block w-full px-2.5 py-1.5", className)} {...rest} />;
}

export function Select({ className, ...rest }: ComponentProps<"select">): ReactNode {
  return <select className={clsx(CONTROL, "h-8 px-2", className)} {...rest} />;
}

/** With no `label`, give it an `aria-label`. */
export function Checkbox({ label, className, ...rest }: ComponentProps<"input"> & { label?: ReactNode }): ReactNode {
  return (
    <label className={clsx("inline-flex min-h-6 items-center gap-2 has-disabled:text-muted", className)}>
      <input type="checkbox" className="size-3.5 shrink-0 accent-accent" {...rest} />
      {label}
    </label>
  );
}

interface FieldProps {
  label: ReactNode;
  hint?: ReactNode;
  error?: ReactNode;
  className?: string;
  /** One control, which is stretched to the field's width. */
  children: ReactNode;
}

export function Field({ label, hint, error, className, children }: FieldProps): ReactNode {
  return (
    <div className={clsx("flex min-w-0 flex-col gap-1", className)}>
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is `children`. */}
      <label className="flex flex-col gap-1">
        <span className="flex items-center gap-2 text-xs font-medium">{label}</span>
        {children}
      </label>
      {hint && <p className="text-xs text-muted">{hint}</p>}
      {error && (
        <p role="alert" className="text-xs text-danger">
          {error}
        </p>
      )}
    </div>
  );
}

interface SegmentedProps<Value extends string> {
  label: string;
  /** The label of each value. */
  options: Partial<Record<Value, string>>;
  value: Value;
  onChange: (value: Value) => void;
}

/** A choice of one among a few, such as side by side or inline. Each option has the role `radio`. */
export function Segmented<Value extends string>({ label, options, value, onChange }: SegmentedProps<Value>): ReactNode {
  return (
    <ToggleGroup.Root
      type="single"
      aria-label={label}
      value={value}
      // Pressing the chosen option again reports "", and must leave it chosen.
      onValueChange={(chosen: Value | "") => chosen !== "" && onChange(chosen)}
      className="inline-flex shrink-0 rounded-md bg-subtle p-0.5"
    >
      {Object.entries<string | undefined>(options).map(([option, name]) => (
        <ToggleGroup.Item
          key={option}
          value={option}
          className="flex h-6 items-center gap-1 rounded px-2 text-xs font-medium text-muted hover:text-ink data-[state=on]:bg-surface data-[state=on]:text-ink data-[state=on]:shadow-xs"
        >
          {name}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
