import { type ReactNode, useState } from "react";
import { DiffView } from "@/app/components/monaco/diff-view";
import { Button } from "@/app/components/ui/button";
import { plural } from "@/app/components/ui/format";
import type { FileRow } from "@/lib/session/view/page-view";
import type { ChangePart } from "@/lib/session/view/step-details";
import { FileDiff, type FileTexts } from "./file-diff";
import { FileSection } from "./file-section";
import { useLayout } from "./use-layout";

const FIRST_FILES = 8;
const OPEN_TURN_FILES = 3;

interface ChangedFilesProps {
  runId: string;
  files: FileRow[];
  part: ChangePart;
}

/** The files of a change that waits for nothing. No text or editor is loaded until one is opened. */
export function ChangedFiles({ runId, files: all, part }: ChangedFilesProps): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const files = showsAll ? all : all.slice(0, FIRST_FILES);
  return (
    <div>
      {files.map((file, index) => (
        <ChangedFile
          key={file.key}
          runId={runId}
          file={file}
          part={part}
          opensItself={part === "turn" && index < OPEN_TURN_FILES}
        />
      ))}
      {files.length < all.length && (
        <div className="border-t px-3 py-1.5">
          <Button size="sm" onClick={() => setShowsAll(true)}>
            Show {plural(all.length - files.length, "more file")}
          </Button>
        </div>
      )}
    </div>
  );
}

function ChangedFile({
  runId,
  file,
  part,
  opensItself,
}: {
  runId: string;
  file: FileRow;
  part: ChangePart;
  opensItself: boolean;
}): ReactNode {
  const [isOpen, setOpen] = useState(opensItself);
  return (
    <FileSection file={file} isOpen={isOpen} onToggle={() => setOpen(!isOpen)}>
      <FileDiff runId={runId} file={file} part={part}>
        {(texts) => <Comparison file={file} texts={texts} />}
      </FileDiff>
    </FileSection>
  );
}

function Comparison({ file, texts: { before, after, damage } }: { file: FileRow; texts: FileTexts }): ReactNode {
  const [layout] = useLayout();
  return (
    <DiffView
      path={file.path}
      before={before}
      after={after}
      damage={damage}
      inline={layout === "inline" || !before || !after}
      wrap
    />
  );
}
