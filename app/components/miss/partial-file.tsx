import clsx from "clsx";
import { Fragment, type ReactNode } from "react";
import { nameLines } from "@/lib/engine/diagnosis/place";
import type { LineRange } from "@/lib/engine/failure";
import { countNewlines } from "@/lib/engine/text/lines";
import type { TraceFailure } from "@/lib/traces/trace-format";
import { Scroller } from "../ui/panel";
import { Pane } from "./panes";

type Passage = NonNullable<TraceFailure["passages"]>[number];

interface PartialFileProps {
  passages: Passage[];
  /** The lines concerned; or, where the log gives no numbers, their text. */
  marked: LineRange | undefined;
  nearest: string | undefined;
}

/** The parts of a file that a log shows, with the gaps between them. */
export function PartialFile({ passages, marked, nearest }: PartialFileProps): ReactNode {
  return (
    <Pane title="The lines that the log shows">
      <Scroller ref={revealMarked} className="relative max-h-80 font-mono text-xs/4.75">
        {passages.map((passage, index) => {
          const range = passage.start_line === null ? rangeOf(nearest, passage.text) : marked;
          return (
            <Fragment key={index}>
              {passage.start_line !== 1 && <Gap>{nameGap(passages[index - 1], passage)}</Gap>}
              {passage.text.split("\n").map((text, at) => {
                const line = (passage.start_line ?? 1) + at;
                const isMarked = !!range && range.start <= line && line <= range.end;
                return (
                  <div
                    key={at}
                    data-marked={isMarked || undefined}
                    className={clsx("flex gap-3 px-3", isMarked && "bg-danger-soft")}
                  >
                    <span className="w-9 shrink-0 text-right text-muted select-none">
                      {passage.start_line === null ? "·" : line}
                    </span>
                    <span className="min-w-0 break-all whitespace-break-spaces [tab-size:4]">{text}</span>
                  </div>
                );
              })}
            </Fragment>
          );
        })}
        <Gap>anything below is not shown</Gap>
      </Scroller>
    </Pane>
  );
}

function Gap({ children }: { children: string }): ReactNode {
  return <div className="bg-subtle px-3 py-0.5 font-sans text-muted">⋯ {children}</div>;
}

function nameGap(above: Passage | undefined, { start_line }: Passage): string {
  if (start_line === null) return "somewhere in the file: the log gives no line numbers";
  const start = above?.start_line ? above.start_line + countNewlines(above.text) + 1 : 1;
  return `${nameLines({ start, end: start_line - 1 })} not shown`;
}

function rangeOf(part: string | undefined, text: string): LineRange | undefined {
  const at = part ? text.indexOf(part.trimEnd()) : -1;
  if (!part || at < 0) return undefined;
  const start = countNewlines(text.slice(0, at)) + 1;
  return { start, end: start + countNewlines(part.trimEnd()) };
}

function revealMarked(box: HTMLElement | null): void {
  const row = box?.querySelector<HTMLElement>("[data-marked]");
  if (box && row) box.scrollTop = row.offsetTop - box.clientHeight / 4;
}
