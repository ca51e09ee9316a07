import type { editor } from "monaco-editor/editor";
import type { Tone } from "../ui/badge";
import type { Monaco } from "./load-monaco";

/** A marked stretch of a CodeView's text. Offsets count UTF-16 units in the text with LF endings and no BOM. */
export interface Mark {
  start: number;
  end: number;
  tone: Tone;
  /** Tints the whole lines lightly, where the default underlines just the text. */
  wholeLines?: boolean;
  /** A short tag shown before the text, such as a candidate's number. */
  label?: string;
  onClick?: () => void;
}

export function decorationOf(monaco: Monaco, model: editor.ITextModel, mark: Mark): editor.IModelDeltaDecoration {
  const tone = `mark-${mark.tone}`;
  const pointer = mark.onClick ? "cursor-pointer" : "";
  return {
    range: monaco.Range.fromPositions(model.getPositionAt(mark.start), model.getPositionAt(mark.end)),
    options: {
      className: `${tone} ${mark.wholeLines ? "mark-lines" : "mark-text"}`,
      inlineClassName: pointer || null,
      isWholeLine: mark.wholeLines,
      before: mark.label
        ? {
            content: `\u00a0${mark.label}\u00a0`,
            inlineClassName: `${tone} mark-label ${pointer}`,
            cursorStops: monaco.editor.InjectedTextCursorStops.None,
          }
        : null,
    },
  };
}

/** Marks damaged lines in a diff's right side, and gives the way to take the marks off. */
export function markDamage(
  monaco: Monaco,
  view: editor.ICodeEditor,
  places: [line: number, kind: string][],
): () => void {
  const model = view.getModel();
  const known = places.filter(([line]) => model && line >= 1 && line <= model.getLineCount());
  if (!model || known.length === 0) return () => {};
  // Monaco unfolds the unchanged lines that a cursor is in, and damage may show far from the change.
  if (!view.hasTextFocus()) view.setSelections(known.map(([line]) => new monaco.Selection(line, 1, line, 1)));
  const shown = view.createDecorationsCollection(
    known.map(([line, kind]) => ({
      range: new monaco.Range(line, 1, line, model.getLineMaxColumn(line)),
      options: {
        className: "mark-danger mark-text",
        showIfCollapsed: true,
        after: {
          content: `\u00a0${kind}\u00a0`,
          inlineClassName: "mark-danger mark-label ml-2",
          cursorStops: monaco.editor.InjectedTextCursorStops.None,
        },
      },
    })),
  );
  return () => shown.clear();
}
