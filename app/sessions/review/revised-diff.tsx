import clsx from "clsx";
import { type ReactNode, useMemo } from "react";
import { DiffView } from "@/app/components/monaco/diff-view";
import type { LineBar } from "@/app/components/monaco/line-bars";
import { Checkbox } from "@/app/components/ui/form";
import type { Damage } from "@/lib/engine/damage";
import { type Hunk, type Revision, withoutHunks } from "@/lib/engine/plan/revise";
import { viewOf } from "@/lib/engine/text/file-text";
import { splitLines } from "@/lib/engine/text/lines";
import type { FileTexts } from "./file-diff";

const NONE: number[] = [];
/** The page scrolls, as in a pull request. Only past this height does a diff scroll in its own box. */
const MAX_HEIGHT = 1600;

interface RevisedDiffProps {
  texts: FileTexts;
  revision: Revision;
  /** Of the text with this very revision. */
  damage?: Damage[];
  isInline: boolean;
  /** Given while the user edits the result. */
  onStopEditing?: () => void;
  onRevise: (revision: Revision) => void;
  onDrawn: () => void;
}

/** A proposed diff with a tick box on each hunk. It shows the outcome of unticking and of typing at once. */
export function RevisedDiff(props: RevisedDiffProps): ReactNode {
  const { texts, revision, damage, isInline, onStopEditing, onRevise, onDrawn } = props;
  const { before, after: proposed, hunks } = texts;
  const { path, dropped_hunks: dropped = NONE, text } = revision;

  const ticked = useMemo(() => {
    const unticked = hunks.filter((_, index) => dropped.includes(index));
    return withoutHunks(splitLines(viewOf(before)), viewOf(proposed), unticked);
  }, [before, proposed, hunks, dropped]);
  const edit = (edited: string): void => onRevise({ ...revision, text: edited === ticked ? undefined : edited });
  const toggle = (index: number): void =>
    onRevise({
      path,
      dropped_hunks: dropped.includes(index) ? dropped.filter((each) => each !== index) : [...dropped, index],
    });

  const hasTicks = texts.is_editable && hunks.length > 1 && text === undefined && !onStopEditing;
  let shift = 0;
  const bars = (hasTicks ? hunks : []).map((hunk, index): LineBar => {
    const isTicked = !dropped.includes(index);
    const line = hunk.old_start + shift;
    if (isTicked) shift += hunk.new_lines - hunk.old_lines;
    return {
      line,
      oldLine: hunk.old_start,
      content: <HunkTick hunk={hunk} index={index} isTicked={isTicked} onToggle={() => toggle(index)} />,
    };
  });

  return (
    <DiffView
      path={path}
      before={before}
      after={text ?? ticked}
      inline={isInline || !before || !proposed}
      // A change must not hide beyond the right edge.
      wrap
      maxHeight={MAX_HEIGHT}
      bars={bars}
      damage={damage}
      editing={onStopEditing && { onChange: edit, onLeave: onStopEditing }}
      onCompared={onDrawn}
    />
  );
}

interface HunkTickProps {
  hunk: Hunk;
  index: number;
  isTicked: boolean;
  onToggle: () => void;
}

function HunkTick({ hunk, index, isTicked, onToggle }: HunkTickProps): ReactNode {
  const first = hunk.lines.findIndex((line) => !line.startsWith(" "));
  const telling = (mark: string): string | undefined =>
    hunk.lines.find((line) => line[0] === mark && /\S/.test(line.slice(1)));
  const sample = telling("+") ?? telling("-") ?? "";
  const label = (
    <>
      <span className="shrink-0">
        Hunk {index + 1}, line {hunk.old_start + first}
        {!isTicked && ": left out"}
      </span>
      {!isTicked && (
        <code className="truncate font-mono text-muted line-through">
          {sample.slice(0, 1)} {sample.slice(1, 200).trim()}
        </code>
      )}
    </>
  );
  return (
    <div className={clsx("flex h-full border-y px-3 text-xs", isTicked ? "bg-accent-soft" : "bg-subtle")}>
      <Checkbox label={label} className="min-w-0" checked={isTicked} onChange={onToggle} />
    </div>
  );
}
