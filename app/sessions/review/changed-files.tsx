import { type ReactNode, useState } from "react";
import { DiffView } from "@/app/components/monaco/diff-view";
import { Button } from "@/app/components/ui/button";
import { plural } from "@/app/components/ui/format";
import type { FileRow, PageRun } from "@/lib/session/view/page-view";
import { FileDiff, type FileTexts } from "./file-diff";
import { FileSection } from "./file-section";
import { useLayout } from "./use-layout";

const FIRST_FILES = 8;

/** The files of a change that waits for nothing. No text or editor is loaded until one is opened. */
export function ChangedFiles({ run }: { run: PageRun }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const files = showsAll ? run.files : run.files.slice(0, FIRST_FILES);
  return (
    <div>
      {files.map((file) => (
        <ChangedFile key={file.path} runId={run.id} file={file} />
      ))}
      {files.length < run.files.length && (
        <div className="border-t px-3 py-1.5">
          <Button size="sm" onClick={() => setShowsAll(true)}>
            Show {plural(run.files.length - files.length, "more file")}
          </Button>
        </div>
      )}
    </div>
  );
}

function ChangedFile({ runId, file }: { runId: string; file: FileRow }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <FileSection file={file} isOpen={isOpen} onToggle={() => setOpen(!isOpen)}>
      <FileDiff runId={runId} file={file}>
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
