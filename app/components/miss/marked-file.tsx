"use client";

import clsx from "clsx";
import { type ReactNode, useMemo, useState } from "react";
import { CodeView } from "../monaco/code-view";
import type { Mark } from "../monaco/marks";
import { Pane } from "./panes";

/** Marks of one meaning, which the legend names. */
export interface Layer {
  name: string;
  marks: Mark[];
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

  const legend = (
    <div className="-mr-1.5 flex flex-wrap">
      {layers.map(
        ({ name, marks: [first] }) =>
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
          ),
      )}
    </div>
  );
  return (
    <Pane title={title} aside={legend}>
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
