import type { ReactNode } from "react";
import { CodeView } from "@/app/components/monaco/code-view";
import { DiffView } from "@/app/components/monaco/diff-view";
import { FileSection, useIsInline } from "@/app/components/run/run-parts";
import { Badge, type Tone } from "@/app/components/ui/badge";
import { ShowMore } from "@/app/components/ui/disclosure";
import { Fetched } from "@/app/components/ui/fetched";
import { formatCount } from "@/app/components/ui/format";
import { Callout, Note } from "@/app/components/ui/notices";
import type { ActionKind } from "@/lib/protocol/action-kinds";
import type { FileRow } from "@/lib/session/view/page-view";
import type { ChangePart, FileDetail } from "@/lib/session/view/step-details";
import { partUrl, useStep } from "../session-context";

const FIRST_FILES = 8;
const OPEN_TURN_FILES = 3;
const REPLACED = "This diff has been replaced. Reload the page to see the new one.";

export type FileTexts = Extract<FileDetail, { type: "texts" }>;

/** The files of a change that waits for nothing. No text or editor is loaded until one is opened. */
export function ChangedFiles({ files, part }: { files: FileRow[]; part: ChangePart }): ReactNode {
  return (
    <div>
      <ShowMore first={FIRST_FILES} noun="file">
        {files.map((file, index) => (
          <FileSection
            key={file.key}
            file={file}
            badge={<KindBadge file={file} />}
            actions={<LineCounts files={[file]} />}
            isOpen={part === "turn" && index < OPEN_TURN_FILES}
          >
            <FileDiff file={file} part={part} compare={(texts) => <Comparison path={file.path} {...texts} />} />
          </FileSection>
        ))}
      </ShowMore>
    </div>
  );
}

function Comparison({ path, before, after, damage }: FileTexts & { path: string }): ReactNode {
  const inline = useIsInline(before, after);
  return <DiffView path={path} before={before} after={after} damage={damage} inline={inline} wrap />;
}

interface FileDiffProps {
  file: FileRow;
  part: ChangePart;
  /** Draws a file whose two texts can be compared. Any other is shown as its unified diff. */
  compare: (texts: FileTexts) => ReactNode;
  /** Called once a unified diff is on the screen. */
  onDrawn?: () => void;
}

/** Fetches a file's diff, and shows it only if it is the very one that `file` describes. */
export function FileDiff({ file, part, compare, onDrawn }: FileDiffProps): ReactNode {
  const url = partUrl(useStep(), "file", { of: part, path: file.key });
  function draw(detail: FileDetail): ReactNode {
    if (detail.version !== file.version) return <Callout tone="warning" className="m-3" title={REPLACED} />;
    if (detail.type === "texts") return compare(detail);
    if (detail.diff === "") return <Note ref={() => onDrawn?.()} text="There is no text to show." />;
    return <CodeView label={`${file.path}, unified diff`} path="change.diff" value={detail.diff} onDrawn={onDrawn} />;
  }
  return (
    <Fetched key={file.version} url={url} what="the diff">
      {draw}
    </Fetched>
  );
}

/** The lines that these files gain and lose, in all. */
export function LineCounts({ files }: { files: FileRow[] }): ReactNode {
  const [added, removed] = files.reduce(([plus, minus], file) => [plus + file.added, minus + file.removed], [0, 0]);
  return (
    <span className="flex shrink-0 gap-2 font-mono text-xs tabular-nums empty:hidden">
      {added > 0 && <span className="text-success">+{formatCount(added)}</span>}
      {removed > 0 && <span className="text-danger">−{formatCount(removed)}</span>}
    </span>
  );
}

const KIND_MARKS: Partial<Record<ActionKind, { text: string; tone: Tone }>> = {
  DELETE_FILE: { text: "delete", tone: "danger" },
  MOVE_FILE: { text: "move", tone: "info" },
  CREATE_DIR: { text: "new folder", tone: "success" },
  DELETE_DIR: { text: "delete folder", tone: "danger" },
};

export function KindBadge({ file: { kind, sha256_before, bytes_after } }: { file: FileRow }): ReactNode {
  const mark = KIND_MARKS[kind];
  if (mark) return <Badge tone={mark.tone}>{mark.text}</Badge>;
  return sha256_before === null && <Badge tone="success">{bytes_after === 0 ? "new, empty" : "new"}</Badge>;
}
