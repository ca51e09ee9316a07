import { type ReactNode, useState } from "react";
import { countChanged } from "@/app/components/ui/format";
import { Segmented } from "@/app/components/ui/tabs";
import { useTabState } from "@/app/components/ui/use-tab-state";
import type { FileRow, PageRun, PageView } from "@/lib/session/view/page-view";
import type { Pending } from "@/lib/session/view/session-view";
import { ATTENTION } from "../hooks/use-attention";
import { ApplyBar } from "./apply-bar";
import { FileList, JumpButton } from "./file-list";
import { FileReview } from "./file-review";
import { LineCounts } from "./file-section";
import { type Layout, useLayout } from "./use-layout";

/** Each open file is an editor, so of a large change only the first few open by themselves. */
const OPEN_FILES = 6;
const OPEN_BYTES = 1024 * 1024;
const NONE_TOGGLED: string[] = [];
const LAYOUTS: { value: Layout; label: string }[] = [
  { value: "side_by_side", label: "Side by side" },
  { value: "inline", label: "Inline" },
];

interface PreviewProps {
  run: PageRun;
  view: PageView;
  preview: Extract<Pending, { type: "preview" }>;
}

/** The diff that waits for Apply, with what the user has left out of it. Give it the ticket's digest as its `key`. */
export function Preview({ run, view, preview }: PreviewProps): ReactNode {
  const files = view.review?.files ?? run.files;
  const [layout, setLayout] = useLayout();
  const [toggled, setToggled] = useTabState(`toggled:${run.id}`, NONE_TOGGLED);
  const [drawn, setDrawn] = useState<string[]>([]);
  const opensItself = firstToOpen(files);
  const isOpen = (path: string): boolean => opensItself.includes(path) !== toggled.includes(path);
  const toggle = (path: string): void =>
    setToggled(toggled.includes(path) ? toggled.filter((each) => each !== path) : [...toggled, path]);
  const open = (path: string): void => {
    if (!isOpen(path)) toggle(path);
  };
  const isLoading = run.files.some(({ path }) => isOpen(path) && !drawn.includes(path));

  return (
    <section aria-label="Preview" {...ATTENTION} className="scroll-mt-36 outline-none">
      <div className="flex min-h-10 items-center gap-2 border-b px-3">
        <h3 className="font-medium">Preview of {countChanged(run.files)}</h3>
        <LineCounts files={run.files} />
        <span className="mr-auto text-xs text-muted">
          {view.review?.revisions.length ? "With your changes. " : ""}Nothing has been written yet.
        </span>
        <Segmented label="Diff layout" options={LAYOUTS} value={layout} onChange={setLayout} />
      </div>
      {files.length > 1 && <FileList files={files} onJump={open} className="max-h-44 border-b" />}
      <div>
        {files.map((file) => (
          <FileReview
            key={file.path}
            runId={run.id}
            file={file}
            isOpen={isOpen(file.path)}
            isInline={layout === "inline"}
            onToggle={() => toggle(file.path)}
            onDrawn={() => setDrawn((held) => (held.includes(file.path) ? held : [...held, file.path]))}
          />
        ))}
      </div>
      <ApplyBar runId={run.id} preview={preview} checkChoice={view.check_choice} isLoading={isLoading}>
        {files.length > 1 && <JumpButton files={files} onJump={open} />}
      </ApplyBar>
    </section>
  );
}

function firstToOpen(files: FileRow[]): string[] {
  let bytes = 0;
  const fits = (file: FileRow, index: number): boolean => {
    bytes += Math.max(file.bytes_before ?? 0, file.bytes_after ?? 0);
    return index === 0 || bytes <= OPEN_BYTES;
  };
  // The path and its badge say all that there is to say of these.
  const isOneLine = ({ kind, added, removed }: FileRow): boolean =>
    added + removed === 0 && ["MOVE_FILE", "CREATE_FILE", "CREATE_DIR"].includes(kind);
  return files
    .filter((file) => !isOneLine(file))
    .slice(0, OPEN_FILES)
    .filter(fits)
    .map(({ path }) => path);
}
