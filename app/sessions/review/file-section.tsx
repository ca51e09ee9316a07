import { Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, type Tone } from "@/app/components/ui/badge";
import { formatCount } from "@/app/components/ui/format";
import { Sentence } from "@/app/components/ui/sentence";
import type { ActionKind } from "@/lib/protocol/action-kinds";
import type { FileRow } from "@/lib/session/view/page-view";
import { Chevron } from "../steps/step-frame";

interface FileSectionProps {
  file: FileRow;
  isOpen: boolean;
  onToggle: () => void;
  /** A tick box, ahead of the path. */
  tick?: ReactNode;
  /** The diff; only drawn while the file is open. */
  children: ReactNode;
}

/** One file of a change: its path, sizes, notes and warnings, and its diff on demand. */
export function FileSection({ file, isOpen, onToggle, tick, children }: FileSectionProps): ReactNode {
  const mark = markOf(file);
  return (
    <section aria-label={file.path} className="not-first:border-t">
      <div className="flex min-h-8 items-center gap-2 bg-subtle/60 px-3">
        {tick}
        <button
          type="button"
          aria-expanded={isOpen}
          onClick={onToggle}
          className="flex min-h-8 min-w-0 flex-1 items-center gap-1.5 py-1 text-left -outline-offset-2"
        >
          <Chevron isOpen={isOpen} />
          <span className="font-mono text-xs font-medium wrap-anywhere">{file.path}</span>
          {mark && <Badge tone={mark.tone}>{mark.text}</Badge>}
        </button>
        <span className="flex shrink-0 gap-2 font-mono text-xs tabular-nums">
          {file.added > 0 && <span className="text-success">+{formatCount(file.added)}</span>}
          {file.removed > 0 && <span className="text-danger">−{formatCount(file.removed)}</span>}
          {file.kind !== "CREATE_DIR" && (
            <span className="text-muted not-first:border-l not-first:border-line-strong not-first:pl-2">
              {formatCount(file.bytes_before ?? 0)} → {formatCount(file.bytes_after ?? 0)} bytes
            </span>
          )}
        </span>
      </div>
      <Remarks texts={file.warnings} icon={TriangleAlert} className="bg-warning-soft text-warning" />
      <Remarks texts={file.notes} icon={Info} className="text-muted" />
      {isOpen && <div className="border-t">{children}</div>}
    </section>
  );
}

function Remarks({
  texts,
  icon: Icon,
  className,
}: {
  texts: string[];
  icon: typeof Info;
  className: string;
}): ReactNode {
  return [...new Set(texts)].map((text) => (
    <p key={text} className={`flex gap-1.5 border-t px-3 py-1.5 text-xs wrap-anywhere ${className}`}>
      <Icon className="mt-px size-3.5 shrink-0" />
      <Sentence text={text} />
    </p>
  ));
}

const MARKS: Record<ActionKind, { text: string; tone: Tone } | null> = {
  CREATE_FILE: null,
  UPDATE_FILE: null,
  PATCH_FILE: null,
  EDIT_FILE: null,
  DELETE_FILE: { text: "delete", tone: "danger" },
  CREATE_DIR: { text: "new folder", tone: "success" },
  DELETE_DIR: { text: "delete folder", tone: "danger" },
};

function markOf({ kind, sha256_before }: FileRow): { text: string; tone: Tone } | null {
  return MARKS[kind] ?? (sha256_before === null ? { text: "new", tone: "success" } : null);
}
