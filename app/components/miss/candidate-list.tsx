import clsx from "clsx";
import type { ReactNode } from "react";
import { type Candidate, headingsOf, labelsOf } from "@/lib/engine/diagnosis/candidates";
import type { Edit } from "@/lib/protocol/reply";

const MAX_LISTED = 50;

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
        {listed.map((candidate, index) => {
          const { number, line, span, edit } = candidate;
          return (
            <li key={number}>
              <button
                type="button"
                aria-pressed={isChosen(candidate)}
                disabled={!edit}
                title={
                  edit
                    ? headingsOf(view, span.start).join("\n")
                    : "No edit that changes this one alone would apply. Change the anchor or the texts."
                }
                onClick={() => edit && onPick(edit)}
                className={clsx(
                  "flex h-7 w-full items-center gap-2 px-2 text-left -outline-offset-2",
                  "enabled:hover:bg-subtle disabled:text-muted aria-pressed:bg-success-soft!",
                )}
              >
                <span className="min-w-4.5 shrink-0 rounded-sm bg-warning px-1 text-center font-mono font-semibold text-surface">
                  <span className="sr-only">Candidate </span>
                  {number}
                </span>{" "}
                <span className="whitespace-nowrap text-muted">line {line}</span>{" "}
                <span className="truncate font-mono">{labels[index]}</span>
              </button>
            </li>
          );
        })}
      </ul>
      {candidates.length > MAX_LISTED && (
        <p className="text-muted">Only {MAX_LISTED} are listed. Click another in the file, or narrow the edit.</p>
      )}
    </div>
  );
}
