import clsx from "clsx";
import { type ReactNode, useMemo } from "react";
import { compareTexts, type Piece, type Row } from "@/lib/engine/text/compare-texts";
import { glyphsOf } from "@/lib/engine/text/visible-text";
import { formatCount } from "../ui/format";
import { Scroller } from "../ui/panel";
import { Pane } from "./panes";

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
  nearest: { sent: string; real: string };
  /** The line of the file on which the real text starts. */
  firstLine: number | undefined;
  /** What the model's text was, where that is known. */
  field?: "anchor" | "before" | "hunk";
}

/** The model's text against the nearest real text, character by character. */
export function TextComparison({ nearest: { sent, real }, firstLine, field }: TextComparisonProps): ReactNode {
  const rows = useMemo(() => compareTexts(sent, real), [sent, real]);
  const subject = field === "before" ? "“before”" : (field ?? "text");
  return (
    <Pane
      title={`The model's ${subject} against the nearest real text`}
      aside={<span className="font-mono text-[11px] text-muted">· space &nbsp;→ tab &nbsp;↵ newline</span>}
    >
      <Scroller className="max-h-80 py-1.5 font-mono text-xs/4.75">
        {rows.map((row, index) => (
          <ComparedLine key={index} row={row} firstLine={firstLine} />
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
