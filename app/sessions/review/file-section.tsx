import clsx from "clsx";
import { Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, type Tone } from "@/app/components/ui/badge";
import { formatCount } from "@/app/components/ui/format";
import { Sentence } from "@/app/components/ui/sentence";
import { labelOf } from "@/lib/engine/change";
import type { ActionKind } from "@/lib/protocol/action-kinds";
import type { FileRow } from "@/lib/session/view/page-view";
import { Chevron } from "../steps/step-frame";

interface FileSectionProps {
  file: FileRow;
  isOpen: boolean;
  onToggle: () => void;
  /** A tick box, ahead of the path. */
  tick?: ReactNode;
  badge?: ReactNode;
  /** Buttons, after the sizes. */
  actions?: ReactNode;
  /** A line that stays in view with the path. */
  hint?: ReactNode;
  id?: string;
  /** The diff; only drawn while the file is open. */
  children: ReactNode;
}

/** One file of a change: its path, sizes, notes and warnings, and its diff on demand. */
export function FileSection(props: FileSectionProps): ReactNode {
  const { file, isOpen, onToggle, tick, badge, actions, hint, id, children } = props;
  return (
    <section id={id} aria-label={file.path} className="scroll-mt-6 not-first:border-t">
      <div className={clsx("bg-subtle px-3", isOpen && "sticky top-21 z-10 -mb-px border-b")}>
        <div className="flex min-h-8 items-center gap-2">
          {tick}
          <button
            type="button"
            aria-expanded={isOpen}
            onClick={onToggle}
            className="flex min-h-8 min-w-0 flex-1 items-center gap-1.5 py-1 text-left -outline-offset-2"
          >
            <Chevron isOpen={isOpen} />
            <span className="font-mono text-xs font-medium wrap-anywhere">{labelOf(file)}</span>
            <KindBadge file={file} />
            {badge}
          </button>
          {actions}
          <LineCounts files={[file]} />
          {file.kind !== "CREATE_DIR" && (
            <span className="shrink-0 border-l border-line-strong pl-2 peer-empty:border-l-0 font-mono text-xs text-muted tabular-nums">
              {formatCount(file.bytes_before ?? 0)} → {formatCount(file.bytes_after ?? 0)} bytes
            </span>
          )}
        </div>
        {hint && <p className="pb-1.5 text-xs text-muted">{hint}</p>}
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
  MOVE_FILE: { text: "move", tone: "info" },
  CREATE_DIR: { text: "new folder", tone: "success" },
  DELETE_DIR: { text: "delete folder", tone: "danger" },
};

/** The lines that these files gain and lose, in all. */
export function LineCounts({ files }: { files: FileRow[] }): ReactNode {
  const [added, removed] = files.reduce(([plus, minus], file) => [plus + file.added, minus + file.removed], [0, 0]);
  return (
    <span className="peer flex shrink-0 gap-2 font-mono text-xs tabular-nums empty:hidden">
      {added > 0 && <span className="text-success">+{formatCount(added)}</span>}
      {removed > 0 && <span className="text-danger">−{formatCount(removed)}</span>}
    </span>
  );
}

export function KindBadge({ file }: { file: FileRow }): ReactNode {
  const mark = markOf(file);
  return mark && <Badge tone={mark.tone}>{mark.text}</Badge>;
}

function markOf({ kind, sha256_before, bytes_after }: FileRow): { text: string; tone: Tone } | null {
  return (
    MARKS[kind] ?? (sha256_before === null ? { text: bytes_after === 0 ? "new, empty" : "new", tone: "success" } : null)
  );
}
