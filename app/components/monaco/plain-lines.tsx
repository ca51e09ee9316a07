import clsx from "clsx";
import type { ReactNode } from "react";
import { lineAt, lineEnd, spanOfLine } from "@/lib/engine/text/lines";
import { LINE_HEIGHT } from "./editor-options";
import type { Mark } from "./marks";

const MAX_LINE_CHARS = 400;

interface PlainLinesProps {
  text: string;
  marks?: readonly Mark[];
  revealAt?: number;
  firstLine: number;
  /** In pixels. */
  height: number;
}

/** The lines that the editor will open at, to be read while it loads. */
export function PlainLines({ text, marks, revealAt = 0, firstLine, height }: PlainLinesProps): ReactNode {
  const room = Math.floor(height / LINE_HEIGHT);
  const centred = lineAt(text, revealAt) - (room >> 1);
  const first = Math.max(1, Math.min(centred, lineAt(text, text.length) - room + 1));
  const rows: ReactNode[] = [];
  for (let { start } = spanOfLine(text, first); rows.length < room && start < text.length; ) {
    const end = lineEnd(text, start);
    const mark = marks?.findLast((each) => each.start <= end && each.end > start);
    rows.push(
      <div key={start} className={clsx("flex gap-4", mark && `mark-${mark.tone} mark-lines`)}>
        <span className="min-w-[4ch] shrink-0 text-right text-muted">{firstLine + first - 1 + rows.length}</span>
        <span className="truncate whitespace-pre">{text.slice(start, Math.min(end, start + MAX_LINE_CHARS))}</span>
      </div>,
    );
    start = end + 1;
  }
  return <div className="size-full overflow-hidden py-1.5 font-mono text-xs/4.75 text-ink">{rows}</div>;
}
