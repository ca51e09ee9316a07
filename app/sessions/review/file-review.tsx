import clsx from "clsx";
import { Check, Pencil, RotateCcw, RotateCw } from "lucide-react";
import { type ReactNode, useMemo, useRef, useState } from "react";
import { DiffView } from "@/app/components/monaco/diff-view";
import type { LineBar } from "@/app/components/monaco/line-bars";
import { FileSection, useIsInline } from "@/app/components/run/run-parts";
import { Badge } from "@/app/components/ui/badge";
import { Button } from "@/app/components/ui/button";
import { Checkbox } from "@/app/components/ui/form";
import { type Revision, withoutHunks } from "@/lib/engine/plan/revise";
import { viewOf } from "@/lib/engine/text/file-text";
import type { Hunk } from "@/lib/engine/text/hunks";
import { splitLines } from "@/lib/engine/text/lines";
import type { FileRow } from "@/lib/session/view/page-view";
import { useChoices } from "../choices";
import { useSession } from "../session-context";
import { FileDiff, type FileTexts, KindBadge, LineCounts } from "./changed-files";

const NONE: number[] = [];
/** The page scrolls, as in a pull request. Only past this height does a diff scroll in its own box. */
const MAX_HEIGHT = 1600;
const EDITING_HINT = "Type in the new text. Tab indents, and Esc leaves the editor. Line endings and a BOM are kept.";

export const anchorOf = (path: string): string => `file-${encodeURIComponent(path)}`;

interface FileReviewProps {
  file: FileRow;
  isOpen: boolean;
  onToggle: () => void;
  /** Called once the diff is on the screen, with its changes marked. */
  onDrawn: () => void;
}

/** One file of a preview, which can be unticked or edited. */
export function FileReview({ file, isOpen, onToggle, onDrawn }: FileReviewProps): ReactNode {
  const { revisions, revise, droppedEdits } = useChoices();
  const [isEditable, setEditable] = useState(false);
  const [isEditing, setEditing] = useState(false);
  const editButton = useRef<HTMLButtonElement>(null);
  const revision = revisions.find(({ path }) => path === file.key) ?? { path: file.key };
  const { drop, text } = revision;
  const isShown = isOpen && !drop;
  const mayEdit = isShown && isEditable;
  const hasEdits = text !== undefined;

  const toggleEditing = (): void => {
    setEditing(!isEditing);
    editButton.current?.focus();
  };
  const swapEdits = (): void => revise({ ...revision, text: hasEdits ? undefined : droppedEdits.get(file.key) }, text);
  const toggleDrop = (): void => revise({ ...revision, drop: !drop });
  const actions = (
    <>
      {mayEdit && (hasEdits || droppedEdits.has(file.key)) && (
        <Button variant="ghost" size="sm" icon={hasEdits ? RotateCcw : RotateCw} onClick={swapEdits}>
          {hasEdits ? "Drop my edits" : "Bring my edits back"}
        </Button>
      )}
      {mayEdit && (
        <Button ref={editButton} variant="ghost" size="sm" icon={isEditing ? Check : Pencil} onClick={toggleEditing}>
          {isEditing ? "Stop editing" : "Edit the result"}
        </Button>
      )}
      <LineCounts files={[file]} />
    </>
  );
  const badges = (
    <>
      <KindBadge file={file} />
      {(drop || hasEdits) && <Badge tone="accent">{drop ? "left out" : "edited by hand"}</Badge>}
    </>
  );
  const compare = (texts: FileTexts): ReactNode => (
    <RevisedDiff
      texts={texts}
      revision={revision}
      onStopEditing={isEditing ? toggleEditing : undefined}
      onDrawn={() => {
        setEditable(texts.is_editable);
        onDrawn();
      }}
    />
  );

  return (
    <FileSection
      id={anchorOf(file.key)}
      file={file}
      tick={<Checkbox aria-label={`Include ${file.path}`} checked={!drop} onChange={toggleDrop} />}
      badge={badges}
      actions={actions}
      hint={isShown && isEditing && EDITING_HINT}
      isOpen={isShown}
      onToggle={onToggle}
    >
      <FileDiff file={file} part="proposal" compare={compare} onDrawn={onDrawn} />
    </FileSection>
  );
}

interface RevisedDiffProps {
  texts: FileTexts;
  revision: Revision;
  /** Given while the user edits the result. */
  onStopEditing?: () => void;
  onDrawn: () => void;
}

/** A proposed diff with a tick box on each hunk. It shows the outcome of unticking and of typing at once. */
function RevisedDiff({ texts, revision, onStopEditing, onDrawn }: RevisedDiffProps): ReactNode {
  const { draft } = useSession();
  const { revise, isUnsaved } = useChoices();
  const { before, after: proposed, hunks } = texts;
  const { path, dropped_hunks: dropped = NONE, text } = revision;
  const inline = useIsInline(before, proposed);

  const ticked = useMemo(() => {
    const unticked = hunks.filter((_, index) => dropped.includes(index));
    return withoutHunks(splitLines(viewOf(before)), viewOf(proposed), unticked);
  }, [before, proposed, hunks, dropped]);
  const edit = (edited: string): void => revise({ ...revision, text: edited === ticked ? undefined : edited });

  const hasTicks = texts.is_editable && hunks.length > 1 && text === undefined && !onStopEditing;
  let shift = 0;
  const bars = (hasTicks ? hunks : []).map((hunk, index): LineBar => {
    const isTicked = !dropped.includes(index);
    const line = hunk.old_start + shift;
    if (isTicked) shift += hunk.new_lines - hunk.old_lines;
    const toggle = (): void =>
      revise({ path, dropped_hunks: isTicked ? [...dropped, index] : dropped.filter((each) => each !== index) });
    const content = (
      <div className={clsx("flex h-full border-y px-3 text-xs", isTicked ? "bg-accent-soft" : "bg-subtle")}>
        <Checkbox label={hunkLabel(hunk, index, isTicked)} className="min-w-0" checked={isTicked} onChange={toggle} />
      </div>
    );
    return { line, oldLine: hunk.old_start, content };
  });

  return (
    <DiffView
      path={path}
      before={before}
      after={text ?? ticked}
      inline={inline}
      // A change must not hide beyond the right edge.
      wrap
      maxHeight={MAX_HEIGHT}
      bars={bars}
      // The damage is that of the stored text.
      damage={isUnsaved ? undefined : draft?.damage.filter((each) => each.path === path)}
      editing={onStopEditing && { onChange: edit, onLeave: onStopEditing }}
      onCompared={onDrawn}
    />
  );
}

/** A hunk that is left out is gone from the diff, so its label quotes a line of it. */
function hunkLabel({ lines, old_start }: Hunk, index: number, isTicked: boolean): ReactNode {
  const name = `Hunk ${index + 1}, line ${old_start + lines.findIndex((line) => !line.startsWith(" "))}`;
  if (isTicked) return name;
  const telling = (mark: string): string | undefined =>
    lines.find((line) => line[0] === mark && /\S/.test(line.slice(1)));
  const sample = telling("+") ?? telling("-") ?? "";
  return (
    <>
      <span className="shrink-0">{name}: left out</span>
      <code className="truncate font-mono text-muted line-through">
        {sample.slice(0, 1)} {sample.slice(1, 200).trim()}
      </code>
    </>
  );
}
