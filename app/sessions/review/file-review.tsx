import { Check, Pencil, RotateCcw, RotateCw } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { Badge } from "@/app/components/ui/badge";
import { Button } from "@/app/components/ui/button";
import { Checkbox } from "@/app/components/ui/form";
import type { Damage } from "@/lib/engine/damage";
import type { FileRow } from "@/lib/session/view/page-view";
import { useChoices } from "./choices";
import { FileDiff } from "./file-diff";
import { anchorOf } from "./file-list";
import { FileSection } from "./file-section";
import { RevisedDiff } from "./revised-diff";

interface FileReviewProps {
  runId: string;
  file: FileRow;
  damage: Damage[];
  isOpen: boolean;
  isInline: boolean;
  onToggle: () => void;
  /** Called once the diff is on the screen, with its changes marked. */
  onDrawn: () => void;
}

/** One file of a preview, which can be unticked or edited. */
export function FileReview({ runId, file, damage, isOpen, isInline, onToggle, onDrawn }: FileReviewProps): ReactNode {
  const path = file.key;
  const choices = useChoices();
  const [isEditable, setEditable] = useState(false);
  const [isEditing, setEditing] = useState(false);
  const editButton = useRef<HTMLButtonElement>(null);
  const revision = choices.revisions.find((each) => each.path === path) ?? { path };
  const droppedEdit = choices.droppedEdit(path);
  const isShown = isOpen && !revision.drop;

  const stopEditing = (): void => {
    setEditing(false);
    editButton.current?.focus();
  };
  const tick = (
    <Checkbox
      aria-label={`Include ${file.path}`}
      checked={!revision.drop}
      onChange={() => choices.revise({ ...revision, drop: !revision.drop })}
    />
  );
  const hasEdits = revision.text !== undefined;
  const canBringBack = droppedEdit !== undefined && !hasEdits;
  const actions = isShown && isEditable && (
    <>
      {(hasEdits || canBringBack) && (
        <Button
          variant="ghost"
          size="sm"
          icon={hasEdits ? RotateCcw : RotateCw}
          onClick={() => (hasEdits ? choices.dropEdit(revision) : choices.revise({ ...revision, text: droppedEdit }))}
        >
          {hasEdits ? "Drop my edits" : "Bring my edits back"}
        </Button>
      )}
      <Button
        ref={editButton}
        variant="ghost"
        size="sm"
        icon={isEditing ? Check : Pencil}
        onClick={() => setEditing(!isEditing)}
      >
        {isEditing ? "Stop editing" : "Edit the result"}
      </Button>
    </>
  );
  const hint =
    isShown &&
    isEditing &&
    "Type in the new text. Tab indents, and Esc leaves the editor. Line endings and a BOM are kept.";

  return (
    <FileSection
      id={anchorOf(path)}
      file={file}
      tick={tick}
      badge={
        (revision.drop || hasEdits) && <Badge tone="accent">{revision.drop ? "left out" : "edited by hand"}</Badge>
      }
      actions={actions}
      hint={hint}
      isOpen={isShown}
      onToggle={onToggle}
    >
      <FileDiff runId={runId} file={file} part="proposal" onDrawn={onDrawn}>
        {(texts) => (
          <RevisedDiff
            texts={texts}
            revision={revision}
            damage={choices.isUnsaved ? undefined : damage}
            isInline={isInline}
            onStopEditing={isEditing ? stopEditing : undefined}
            onRevise={choices.revise}
            onDrawn={() => {
              setEditable(texts.is_editable);
              onDrawn();
            }}
          />
        )}
      </FileDiff>
    </FileSection>
  );
}
