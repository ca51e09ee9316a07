import clsx from "clsx";
import { type ReactNode, useMemo, useState } from "react";
import { viewOf } from "@/lib/engine/text/file-text";
import { CodeView } from "../monaco/code-view";
import { DiffView } from "../monaco/diff-view";
import type { Layer } from "./layers";

/** One titled part of the miss view. */
export function Pane({ title, aside, children }: { title: string; aside?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <section aria-label={title} className="min-w-0 border-t">
      <div className="flex min-h-8 flex-wrap items-center justify-between gap-x-3 border-b bg-subtle/60 px-3 text-xs">
        <span className="py-1 font-medium">{title}</span>
        {aside}
      </div>
      {children}
    </section>
  );
}

interface ResultPaneProps {
  path: string;
  before: string;
  after: string;
  /** The engine refuses the change as likely damage. */
  isSuspected?: boolean;
}

export function ResultPane({ path, before, after, isSuspected }: ResultPaneProps): ReactNode {
  return (
    <Pane title={isSuspected ? "What it would do, if it were let through" : "What it would change"}>
      {before === after ? (
        <p className="px-3 py-2.5 text-muted">Nothing: the file comes out the same.</p>
      ) : (
        <DiffView path={path} before={viewOf(before)} after={viewOf(after)} inline maxHeight={320} />
      )}
    </Pane>
  );
}

interface MarkedFileProps {
  title: string;
  path: string;
  /** With LF endings and no BOM. */
  view: string;
  layers: Layer[];
  /** The offset that matters most. */
  focusAt: number | undefined;
}

/** A file with its marks, and a legend whose entries scroll to them. */
export function MarkedFile({ title, path, view, layers, focusAt }: MarkedFileProps): ReactNode {
  const marks = useMemo(() => layers.flatMap((layer) => layer.marks), [layers]);
  // A jump holds only until the focus moves.
  const [jump, setJump] = useState<{ from: number | undefined; to: number } | null>(null);

  const entryOf = ({ name, marks: [first] }: Layer): ReactNode =>
    first && (
      <button
        key={name}
        type="button"
        title="Scroll to it"
        onClick={() => setJump({ from: focusAt, to: first.start })}
        className="flex h-6 items-center gap-1.5 rounded px-1.5 text-muted hover:bg-subtle hover:text-ink"
      >
        <span className={clsx("size-3", `mark-${first.tone}`, first.wholeLines ? "mark-lines" : "mark-text")} />
        {name}
      </button>
    );
  return (
    <Pane title={title} aside={<div className="-mr-1.5 flex flex-wrap">{layers.map(entryOf)}</div>}>
      <CodeView
        label={`${path}, as it was then`}
        path={path}
        value={view}
        marks={marks}
        revealAt={jump && jump.from === focusAt ? jump.to : focusAt}
        // Or a mark far along a line would lie out of sight.
        wrap
        maxHeight={335}
      />
    </Pane>
  );
}
