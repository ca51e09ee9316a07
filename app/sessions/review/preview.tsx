import clsx from "clsx";
import { ListTree, TriangleAlert } from "lucide-react";
import { type MouseEvent, type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import { LayoutChoice } from "@/app/components/run/run-parts";
import { Button } from "@/app/components/ui/button";
import { FloatingPanel } from "@/app/components/ui/floating-panel";
import { Segmented } from "@/app/components/ui/form";
import { countChanged } from "@/app/components/ui/format";
import { useTabState } from "@/app/components/ui/use-tab-state";
import { labelOf } from "@/lib/engine/change";
import { type Damage, syntaxBreaks } from "@/lib/engine/damage";
import type { FileRow, PageDraft } from "@/lib/session/view/page-view";
import { useChoices } from "../choices";
import { StepContext, useSession } from "../session-context";
import { ATTENTION } from "../use-attention";
import { ApplyBar } from "./apply-bar";
import { ChangedFiles, KindBadge, LineCounts } from "./changed-files";
import { anchorOf, FileReview } from "./file-review";

/** Each open file is an editor, so of a large change only the first few open by themselves. */
const OPEN_FILES = 6;
const OPEN_BYTES = 1024 * 1024;
const NONE_TOGGLED: string[] = [];
const SCOPES = { draft: "Whole draft", turn: "Last turn" };

/** The disk against the draft, with what the user has left out of it. Give it the ticket's `proposal` as its `key`. */
export function Preview({ draft }: { draft: PageDraft }): ReactNode {
  const { files, turn, damage, ticket } = draft;
  // The typing may move the draft to another run, which must not load its editors anew.
  const [runId] = useState(draft.run_id);
  const [scope, setScope] = useState("draft");
  const [toggled, setToggled] = useTabState(`toggled:${ticket.proposal}`, NONE_TOGGLED);
  const [drawn, setDrawn] = useState<string[]>([]);
  const [opensItself] = useState(() => firstToOpen(files, syntaxBreaks(damage)));
  const isAsked = useSession().pending?.type === "preview";
  const { revisions } = useChoices();
  const isOpen = (key: string): boolean => opensItself.includes(key) !== toggled.includes(key);
  const toggle = (key: string): void =>
    setToggled(toggled.includes(key) ? toggled.filter((each) => each !== key) : [...toggled, key]);
  const open = (key: string): void => {
    setScope("draft");
    if (!isOpen(key)) toggle(key);
  };
  const included = files.filter(({ key }) => !revisions.some(({ path, drop }) => drop && path === key));
  const changed = included.filter(({ is_unchanged }) => !is_unchanged);
  const isLoading = included.some(({ key }) => isOpen(key) && !drawn.includes(key));

  return (
    <section aria-label="Preview" {...(isAsked && ATTENTION)} className="scroll-mt-36 outline-none">
      <div className="flex min-h-10 items-center gap-2 border-b px-3">
        <h3 className="shrink-0 font-medium">Preview of {countChanged(changed)}</h3>
        <LineCounts files={changed} />
        <span className="mr-auto text-xs text-muted">
          {revisions.length > 0 ? "With your changes. " : ""}Nothing has been written yet.
        </span>
        {turn && <Segmented label="What to show" options={SCOPES} value={scope} onChange={setScope} />}
        <LayoutChoice />
      </div>
      {draft.has_failed && (
        <p className="border-b px-3 py-2 font-medium text-warning">This is the very change that failed the check.</p>
      )}
      {turn && scope === "turn" && (
        <StepContext value={turn.run_id}>
          <ChangedFiles files={turn.files} part="turn" />
        </StepContext>
      )}
      <div hidden={turn !== null && scope === "turn"}>
        {files.length > 1 && <FileList files={files} onJump={open} className="max-h-44 border-b" />}
        <StepContext value={runId}>
          {files.map((file) => (
            <FileReview
              key={file.key}
              file={file}
              isOpen={isOpen(file.key)}
              onToggle={() => toggle(file.key)}
              onDrawn={() => setDrawn((held) => (held.includes(file.key) ? held : [...held, file.key]))}
            />
          ))}
        </StepContext>
      </div>
      <ApplyBar draft={draft} isLoading={isLoading} isEmpty={changed.length === 0}>
        {files.length > 1 && <JumpButton files={files} onJump={open} />}
      </ApplyBar>
    </section>
  );
}

function firstToOpen(files: FileRow[], breaks: Damage[]): string[] {
  let bytes = 0;
  const fits = (file: FileRow, index: number): boolean => {
    bytes += Math.max(file.bytes_before ?? 0, file.bytes_after ?? 0);
    return index === 0 || bytes <= OPEN_BYTES;
  };
  // The path and its badge say all that there is to say of these.
  const isOneLine = ({ kind, added, removed }: FileRow): boolean =>
    added + removed === 0 && ["MOVE_FILE", "CREATE_FILE", "CREATE_DIR"].includes(kind);
  const first = files
    .filter((file) => !isOneLine(file))
    .slice(0, OPEN_FILES)
    .filter(fits);
  return [...first.map(({ key }) => key), ...breaks.slice(0, OPEN_FILES).map(({ path }) => path)];
}

interface FileListProps {
  files: FileRow[];
  /** Called before the page scrolls to the file. */
  onJump: (path: string) => void;
  className?: string;
}

/** The files of a preview, each a link to its diff. */
function FileList({ files, onJump, className }: FileListProps): ReactNode {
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
function JumpButton({ files, onJump }: FileListProps): ReactNode {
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
