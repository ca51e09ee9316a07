// The two ways to change an edit: type in its fields, or pick one of its matches.
import type { ComponentProps, ReactNode } from "react";
import { type Candidate, headingsOf, labelsOf } from "@/lib/engine/diagnosis/candidates";
import type { Edit } from "@/lib/protocol/reply";
import { Checkbox, Field, Input } from "../ui/form";
import { CodeField } from "./bench";

const MAX_LISTED = 50;
const NO_EDIT = "No edit that changes this one alone would apply. Change the anchor or the texts.";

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
    onChange: ({ target }) => onChange({ ...edit, [name]: target.value }),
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
        <Field label={<span className="font-mono font-normal text-muted">occurrence</span>}>
          <Input
            inputMode="numeric"
            placeholder="none"
            value={occurrence ?? ""}
            onChange={(event) => setOccurrence(event.target.value)}
            className="h-7.5! font-mono text-xs"
          />
        </Field>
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

interface CandidateListProps {
  view: string;
  candidates: Candidate[];
  isChosen: (candidate: Candidate) => boolean;
  onPick: (edit: Edit) => void;
}

/** The numbered matches as buttons, so that the keyboard can do what a click in the file does. */
export function CandidateList({ view, candidates, isChosen, onPick }: CandidateListProps): ReactNode {
  const listed = candidates.slice(0, MAX_LISTED);
  const starts = listed.map(({ span }) => span.start);
  const labels = labelsOf(view, starts);
  return (
    <div className="space-y-1 border-t p-3 text-xs">
      <p className="font-medium">Which one was meant?</p>
      <ul aria-label="Candidates" className="max-h-36 divide-y overflow-y-auto rounded-md border">
        {listed.map((candidate, index) => (
          <li key={candidate.number}>
            <button
              type="button"
              aria-pressed={isChosen(candidate)}
              disabled={!candidate.edit}
              title={candidate.edit ? headingsOf(view, candidate.span.start).join("\n") : NO_EDIT}
              onClick={() => candidate.edit && onPick(candidate.edit)}
              className="flex h-7 w-full items-center gap-2 px-2 text-left -outline-offset-2 enabled:hover:bg-subtle disabled:text-muted aria-pressed:bg-success-soft!"
            >
              <span className="min-w-4.5 shrink-0 rounded-sm bg-warning px-1 text-center font-mono font-semibold text-surface">
                <span className="sr-only">Candidate </span>
                {candidate.number}
              </span>{" "}
              <span className="whitespace-nowrap text-muted">line {candidate.line}</span>{" "}
              <span className="truncate font-mono">{labels[index]}</span>
            </button>
          </li>
        ))}
      </ul>
      {candidates.length > MAX_LISTED && (
        <p className="text-muted">Only {MAX_LISTED} are listed. Click another in the file, or narrow the edit.</p>
      )}
    </div>
  );
}
