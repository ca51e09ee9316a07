import type { ReactNode } from "react";
import { viewOf } from "@/lib/engine/text/file-text";
import { DiffView } from "../monaco/diff-view";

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

/** The evidence beside the controls. In a narrow column the controls come below it. */
export function Bench({ evidence, controls }: { evidence: ReactNode; controls: ReactNode }): ReactNode {
  return (
    <div className="grid @3xl:grid-cols-[minmax(0,3fr)_minmax(0,2fr)]">
      <div className="min-w-0">{evidence}</div>
      <div className="flex min-w-0 flex-col gap-2.5 border-t p-3 @3xl:border-l">{controls}</div>
    </div>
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
