import clsx from "clsx";
import { Pencil, RotateCcw } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { DiffView } from "@/app/components/monaco/diff-view";
import { Button } from "@/app/components/ui/button";
import { Checkbox } from "@/app/components/ui/form";
import { type Hunk, type Revision, withoutHunks } from "@/lib/engine/plan/revise";
import { viewOf } from "@/lib/engine/text/file-text";
import { splitLines } from "@/lib/engine/text/lines";
import type { FileTexts } from "./file-diff";

const NONE: number[] = [];

interface FileReviewProps {
  texts: FileTexts;
  revision: Revision;
  isInline: boolean;
  onRevise: (revision: Revision) => void;
}

/** A previewed file's diff, in which hunks can be unticked and the result edited. It shows the outcome of both at once. */
export function FileReview({ texts, revision, isInline, onRevise }: FileReviewProps): ReactNode {
  const { before, after, hunks, is_editable } = texts;
  const { path, dropped_hunks: dropped = NONE, text } = revision;
  const [wantsToEdit, setWantsToEdit] = useState(false);
  const isEditing = wantsToEdit || text !== undefined;

  const ticked = useMemo(() => {
    const unticked = hunks.filter((_, index) => dropped.includes(index));
    return unticked.length > 0 ? withoutHunks(splitLines(viewOf(before)), viewOf(after), unticked) : viewOf(after);
  }, [before, after, hunks, dropped]);

  const edit = (edited: string): void => onRevise({ ...revision, text: edited === ticked ? undefined : edited });
  const stopEditing = (): void => {
    setWantsToEdit(false);
    onRevise({ ...revision, text: undefined });
  };
  const wayOut = text === undefined ? "Stop editing" : "Drop my edits";
  const toggleHunk = (index: number): void =>
    onRevise({
      path,
      dropped_hunks: dropped.includes(index) ? dropped.filter((each) => each !== index) : [...dropped, index],
    });

  return (
    <>
      <DiffView
        path={path}
        before={before}
        after={text ?? ticked}
        inline={isInline || !before || !after}
        // A change must not hide beyond the right edge.
        wrap
        onChange={isEditing ? edit : undefined}
        takesFocus={wantsToEdit}
      />
      {is_editable && (
        <div className="flex items-start gap-3 border-t px-3 py-1.5 text-xs">
          {isEditing && (
            <p className="flex-1 py-1 text-muted">Type in the new text. Line endings and a BOM are kept.</p>
          )}
          {!isEditing && hunks.length > 1 && <HunkTicks hunks={hunks} dropped={dropped} onToggle={toggleHunk} />}
          <Button
            variant="ghost"
            size="sm"
            className="ml-auto"
            icon={isEditing ? RotateCcw : Pencil}
            onClick={isEditing ? stopEditing : () => setWantsToEdit(true)}
          >
            {isEditing ? wayOut : "Edit the result"}
          </Button>
        </div>
      )}
    </>
  );
}

interface HunkTicksProps {
  hunks: Hunk[];
  dropped: number[];
  onToggle: (index: number) => void;
}

function HunkTicks({ hunks, dropped, onToggle }: HunkTicksProps): ReactNode {
  return (
    <fieldset aria-label="Hunks" className="flex max-h-36 min-w-0 flex-1 flex-col overflow-y-auto px-0.5">
      {hunks.map((hunk, index) => {
        const first = hunk.lines.findIndex((line) => !line.startsWith(" "));
        const telling = (mark: string): string | undefined =>
          hunk.lines.find((line) => line[0] === mark && /\S/.test(line.slice(1)));
        const sample = telling("+") ?? telling("-") ?? "";
        const label = (
          <>
            <span className="shrink-0">
              Hunk {index + 1}, line {hunk.old_start + first}
            </span>
            <code className={clsx("truncate font-mono text-muted", dropped.includes(index) && "line-through")}>
              {sample.slice(0, 1)} {sample.slice(1, 200).trim()}
            </code>
          </>
        );
        return (
          <Checkbox
            key={hunk.old_start}
            label={label}
            checked={!dropped.includes(index)}
            onChange={() => onToggle(index)}
          />
        );
      })}
    </fieldset>
  );
}
