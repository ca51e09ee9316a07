import type { ComponentProps, ReactNode } from "react";
import type { Edit } from "@/lib/protocol/reply";
import { Checkbox, Input, Textarea } from "../ui/form";

const LABEL = "flex min-w-0 flex-col gap-0.5 font-mono text-xs";

interface EditFormProps {
  edit: Edit;
  /** The edit came from an agent that sends no anchor. */
  isAnchorOptional: boolean;
  onChange: (edit: Edit) => void;
}

export function EditForm({ edit, isAnchorOptional, onChange }: EditFormProps): ReactNode {
  const { occurrence, ...withoutOccurrence } = edit;
  const field = (name: "anchor" | "before" | "after"): ComponentProps<typeof CodeField> => ({
    name,
    value: edit[name],
    onText: (text) => onChange({ ...edit, [name]: text }),
  });

  // Only what the protocol allows can be typed: nothing, or a whole number from 1.
  function setOccurrence(text: string): void {
    if (text === "") onChange(withoutOccurrence);
    else if (/^[1-9]\d{0,5}$/.test(text)) onChange({ ...edit, occurrence: Number(text) });
  }

  return (
    <>
      <div className="grid grid-cols-[minmax(0,1fr)_5rem] items-start gap-2">
        <CodeField {...field("anchor")} placeholder={isAnchorOptional ? "none: the whole file is the window" : ""} />
        {/* biome-ignore lint/a11y/noLabelWithoutControl: Input is an input. */}
        <label className={LABEL}>
          <span className="text-muted">occurrence</span>
          <Input
            inputMode="numeric"
            placeholder="none"
            value={occurrence ?? ""}
            onChange={(event) => setOccurrence(event.target.value)}
            className="h-7.5!"
          />
        </label>
      </div>
      <CodeField {...field("before")} />
      <CodeField {...field("after")} />
      <Checkbox
        label="replace_all"
        className="self-start font-mono text-xs text-muted"
        checked={edit.replace_all ?? false}
        onChange={(event) => onChange({ ...withoutOccurrence, replace_all: event.target.checked })}
      />
    </>
  );
}

interface CodeFieldProps {
  name: string;
  value: string;
  placeholder?: string;
  maxHeight?: number;
  onText: (text: string) => void;
}

/** A box for source text, as tall as that text. Nothing in it is corrected or completed. */
export function CodeField({ name, value, placeholder, maxHeight = 160, onText }: CodeFieldProps): ReactNode {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: Textarea is a textarea.
    <label className={LABEL}>
      <span className="text-muted">{name}</span>
      <Textarea
        aria-label={name}
        value={value}
        placeholder={placeholder}
        onChange={(event) => onText(event.target.value)}
        rows={value.split("\n", 20).length}
        style={{ maxHeight }}
        spellCheck={false}
        autoCapitalize="off"
        autoCorrect="off"
        className="field-sizing-content resize-none [tab-size:4]"
      />
    </label>
  );
}
