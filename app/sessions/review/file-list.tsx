import clsx from "clsx";
import { ListTree, TriangleAlert } from "lucide-react";
import { type MouseEvent, type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import { Button } from "@/app/components/ui/button";
import { FloatingPanel } from "@/app/components/ui/floating-panel";
import { labelOf } from "@/lib/engine/change";
import type { FileRow } from "@/lib/session/view/page-view";
import { useChoices } from "../choices";
import { KindBadge, LineCounts } from "./changed-files";

interface FileListProps {
  files: FileRow[];
  /** Called before the page scrolls to the file. */
  onJump: (path: string) => void;
  className?: string;
}

export const anchorOf = (path: string): string => `file-${encodeURIComponent(path)}`;

/** The files of a preview, each a link to its diff. */
export function FileList({ files, onJump, className }: FileListProps): ReactNode {
  const { revisions } = useChoices();
  const jump = (event: MouseEvent, path: string): void => {
    event.preventDefault();
    flushSync(() => onJump(path));
    // A panel that closes gives the focus back to its button, so this comes after.
    setTimeout(() => {
      const section = document.getElementById(anchorOf(path));
      section?.scrollIntoView();
      section?.querySelector("button")?.focus({ preventScroll: true });
    });
  };
  return (
    <nav aria-label="Files of the preview" className={clsx("overflow-y-auto py-1", className)}>
      {files.map((file) => {
        const isLeftOut = revisions.some(({ path, drop }) => drop && path === file.key);
        return (
          <a
            key={file.key}
            href={`#${anchorOf(file.key)}`}
            className="flex min-h-6 items-center gap-2 px-3 -outline-offset-2 hover:bg-subtle"
            onClick={(event) => jump(event, file.key)}
          >
            <span className={clsx("font-mono text-xs wrap-anywhere", isLeftOut && "text-muted line-through")}>
              {labelOf(file)}
            </span>
            <KindBadge file={file} />
            {file.warnings.length > 0 && (
              <TriangleAlert role="img" aria-label="Has a warning" className="size-3.5 shrink-0 text-warning" />
            )}
            {isLeftOut ? <span className="text-xs text-muted">left out</span> : <LineCounts files={[file]} />}
          </a>
        );
      })}
    </nav>
  );
}

/** The same list, within reach from anywhere in a long diff. */
export function JumpButton({ files, onJump }: FileListProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const trigger = (
    <Button variant="ghost" icon={ListTree}>
      Go to a file
    </Button>
  );
  const jump = (path: string): void => {
    setOpen(false);
    onJump(path);
  };
  return (
    <FloatingPanel label="Go to a file" trigger={trigger} open={isOpen} onOpenChange={setOpen} flush>
      <FileList files={files} onJump={jump} className="max-h-80" />
    </FloatingPanel>
  );
}
