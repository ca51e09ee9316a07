// The panes that show a miss's evidence.
import clsx from "clsx";
import { Fragment, type ReactNode, useMemo, useState } from "react";
import { nameLines } from "@/lib/engine/diagnosis/place";
import type { LineRange } from "@/lib/engine/failure";
import { compareTexts, type Piece, type Row } from "@/lib/engine/text/compare-texts";
import { viewOf } from "@/lib/engine/text/file-text";
import { countNewlines, lineRange } from "@/lib/engine/text/lines";
import { glyphsOf } from "@/lib/engine/text/visible-text";
import type { TraceFailure } from "@/lib/traces/trace-format";
import { CodeView } from "../monaco/code-view";
import { DiffView } from "../monaco/diff-view";
import { formatCount } from "../ui/format";
import { Scroller } from "../ui/page-layout";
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

/** A change `isSuspected` if the engine refuses it as likely damage. */
export function ResultPane(props: { path: string; before: string; after: string; isSuspected?: boolean }): ReactNode {
  const { path, before, after, isSuspected } = props;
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

const SIDES = {
  sent: { label: "model", row: "bg-danger-soft/60", ink: "text-danger", mark: "bg-danger text-surface" },
  real: { label: "file", row: "bg-success-soft/60", ink: "text-success", mark: "bg-success text-surface" },
  both: { label: "", row: "", ink: "", mark: "" },
};

const GAP = clsx(
  "inline-block h-3.5 align-middle",
  "bg-[repeating-linear-gradient(-45deg,var(--color-line-strong)_0_1px,transparent_1px_4px)]",
);

interface TextComparisonProps {
  failure: Pick<TraceFailure, "nearest" | "lines">;
  /** What the model's text was, where that is known. */
  field?: "anchor" | "before" | "hunk";
}

/** The model's text against the nearest real text, if there is one, character by character. */
export function TextComparison({ failure: { nearest, lines }, field }: TextComparisonProps): ReactNode {
  const rows = useMemo(() => nearest && compareTexts(nearest.sent, nearest.real), [nearest]);
  if (!rows) return null;
  const subject = field === "before" ? "“before”" : (field ?? "text");
  return (
    <Pane
      title={`The model's ${subject} against the nearest real text`}
      aside={<span className="font-mono text-[11px] text-muted">· space &nbsp;→ tab &nbsp;↵ newline</span>}
    >
      <Scroller className="max-h-80 py-1.5 font-mono text-xs/4.75">
        {rows.map((row, index) => (
          <ComparedLine key={index} row={row} firstLine={lines?.start} />
        ))}
      </Scroller>
    </Pane>
  );
}

function ComparedLine({ row, firstLine }: { row: Row; firstLine: number | undefined }): ReactNode {
  if ("folded" in row) return <div className="pl-24 font-sans text-muted">⋯ {row.folded} lines that agree</div>;
  const side = SIDES[row.side];
  return (
    <div className={clsx("flex gap-2 px-3", side.row)}>
      <span className="flex min-w-19 shrink-0 justify-between gap-1 select-none">
        <span className={clsx("font-sans font-medium", side.ink)}>{side.label}</span>
        <span className="text-muted">{row.line !== null && firstLine !== undefined && firstLine + row.line}</span>
      </span>
      <span className="min-w-0 break-all whitespace-break-spaces">
        {row.pieces.map((piece, index) =>
          piece.differs ? (
            <mark key={index} className={clsx("rounded-xs font-semibold", side.mark)}>
              <VisibleText piece={piece} />
            </mark>
          ) : (
            <VisibleText key={index} piece={piece} />
          ),
        )}
      </span>
    </div>
  );
}

function VisibleText({ piece }: { piece: Piece }): ReactNode {
  if (piece.gap) return <span className={GAP} style={{ width: `${piece.gap}ch` }} />;
  if (piece.folded) {
    return (
      <span className="mx-1 font-sans whitespace-nowrap text-muted">
        ⋯ {formatCount(piece.folded)} characters that agree ⋯
      </span>
    );
  }
  return glyphsOf(piece).map(({ kind, text }, index) => (
    <span
      key={index}
      className={clsx(
        kind === "code_point" && "mx-0.5 rounded-xs border border-current px-0.5 text-[9px] whitespace-nowrap",
        kind !== "text" && !piece.differs && "text-muted",
      )}
    >
      {text}
    </span>
  ));
}

type Passage = NonNullable<TraceFailure["passages"]>[number];

/** The parts of a file that a log shows, with the gaps between them. Where it gives no numbers, a text finds the lines. */
export function PartialFile({ failure: { passages = [], lines, nearest } }: { failure: TraceFailure }): ReactNode {
  return (
    <Pane title="The lines that the log shows">
      <Scroller ref={revealMarked} className="relative max-h-80 font-mono text-xs/4.75">
        {passages.map((passage, index) => {
          const range = passage.start_line === null ? rangeOf(nearest?.real, passage.text) : lines;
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
  const wanted = part?.trimEnd();
  const start = wanted ? text.indexOf(wanted) : -1;
  return wanted && start >= 0 ? lineRange(text, { start, end: start + wanted.length }) : undefined;
}

function revealMarked(box: HTMLElement | null): void {
  const row = box?.querySelector<HTMLElement>("[data-marked]");
  if (box && row) box.scrollTop = row.offsetTop - box.clientHeight / 4;
}
