import type { Candidate } from "@/lib/engine/diagnosis/candidates";
import type { EditMarks } from "@/lib/engine/edit/judge-edit";
import type { Failure, LineRange } from "@/lib/engine/failure";
import { type Span, spanOfLine } from "@/lib/engine/text/lines";
import type { Edit } from "@/lib/protocol/reply";
import type { Mark } from "../monaco/marks";

/** Marks of one meaning, which the legend names. */
export interface Layer {
  name: string;
  marks: Mark[];
}

/** The anchor, its window, the numbered matches and the place of a miss. `onPick` makes the matches clickable. */
export function layersOfEdit(
  view: string,
  { anchors, windows, match, candidates: matches }: EditMarks,
  miss: Failure | null,
  candidates: Candidate[],
  onPick: (edit: Edit) => void,
  replacesAll = false,
): Layer[] {
  const isWhole = windows.some(({ start, end }) => start === 0 && end >= view.length);
  const numbered = candidates.map((candidate) => ({
    ...candidate.span,
    tone: "warning" as const,
    label: String(candidate.number),
    onClick: () => candidate.edit && onPick(candidate.edit),
  }));
  const layers: Layer[] = [
    { name: "anchor", marks: anchors.map((span) => ({ ...span, tone: "accent" })) },
    {
      name: isWhole ? "window (whole file)" : "window",
      marks: windows.map((span) => ({ ...span, tone: "info", wholeLines: true })),
    },
    { name: "candidates", marks: numbered },
  ];
  if (match) {
    const tone = miss ? "danger" : "success";
    return [...layers, { name: "match", marks: (replacesAll ? matches : [match]).map((span) => ({ ...span, tone })) }];
  }
  return candidates.length > 0 ? layers : [...layers, ...layersOfMiss(view, miss)];
}

/** The offset to scroll to: the match, else the place that the diagnosis names, else a candidate or the anchor. */
export function focusOfEdit(view: string, marks: EditMarks, miss: Failure | null): number | undefined {
  const { match, candidates, anchors } = marks;
  if (match || !miss?.lines) return (match ?? candidates[0] ?? anchors[0])?.start;
  const lines = spanOfLines(view, miss.lines);
  const candidate = candidates.find(({ start }) => lines.start <= start && start <= lines.end);
  return (candidate ?? narrowed(view, lines, miss.nearest?.real)).start;
}

const PLACE_NAMES: Partial<Record<NonNullable<Failure["cause"]>, string>> = {
  outside_window: "the text, out of reach",
  already_applied: "the new text",
  repeated: "matches",
};

/** The lines that a diagnosis speaks of. */
export function layersOfMiss(view: string, miss: Failure | null): Layer[] {
  if (!miss?.lines) return [];
  const name = miss.nearest ? "nearest text" : ((miss.cause && PLACE_NAMES[miss.cause]) ?? "lines concerned");
  const ranges = miss.candidates?.map(({ line }) => ({ start: line, end: line })) ?? [miss.lines];
  const spans = ranges.map((range) => narrowed(view, spanOfLines(view, range), miss.nearest?.real));
  return [{ name, marks: spans.map((span) => ({ ...span, tone: "danger" })) }];
}

/** A diagnosis names only lines, which says little where they are long. */
function narrowed(view: string, lines: Span, text: string | undefined): Span {
  if (!text) return lines;
  const start = view.indexOf(text, lines.start);
  return start >= 0 && start < lines.end ? { start, end: Math.min(start + text.length, lines.end) } : lines;
}

function spanOfLines(view: string, { start, end }: LineRange): Span {
  return { start: spanOfLine(view, start).start, end: spanOfLine(view, end).end };
}
