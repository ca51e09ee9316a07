import type { editor } from "monaco-editor/editor";
import type { Tone } from "../ui/badge";

const NO_CURSOR_STOP: editor.InjectedTextCursorStops.None = 3;

/** A marked stretch of an editor's text. Offsets count UTF-16 units in the text with LF endings and no BOM. */
export interface Mark {
  start: number;
  end: number;
  tone: Tone;
  /** Tints the whole lines lightly, where the default underlines just the text. */
  wholeLines?: boolean;
  /** A short tag shown before the text, such as a candidate's number. */
  label?: string;
  /** One shown after it, such as a kind of damage. */
  note?: string;
  onClick?: () => void;
}

/** Draws the marks, and returns the function that takes them off. A new text wipes them too. */
export function drawMarks(view: editor.ICodeEditor, marks: readonly Mark[]): () => void {
  const model = view.getModel();
  const shown = view.createDecorationsCollection(model ? marks.map((mark) => decorationOf(model, mark)) : []);
  return () => shown.clear();
}

function decorationOf(model: editor.ITextModel, mark: Mark): editor.IModelDeltaDecoration {
  const { lineNumber: startLineNumber, column: startColumn } = model.getPositionAt(mark.start);
  const { lineNumber: endLineNumber, column: endColumn } = model.getPositionAt(mark.end);
  const tone = `mark-${mark.tone}`;
  const pointer = mark.onClick ? "cursor-pointer" : "";
  const tag = (text: string, className: string): editor.InjectedTextOptions => ({
    content: `\u00a0${text}\u00a0`,
    inlineClassName: `${tone} mark-label ${className}`,
    cursorStops: NO_CURSOR_STOP,
  });
  return {
    range: { startLineNumber, startColumn, endLineNumber, endColumn },
    options: {
      className: `${tone} ${mark.wholeLines ? "mark-lines" : "mark-text"}`,
      inlineClassName: pointer || null,
      isWholeLine: mark.wholeLines,
      showIfCollapsed: mark.note !== undefined,
      before: mark.label ? tag(mark.label, pointer) : null,
      after: mark.note ? tag(mark.note, "ml-2") : null,
    },
  };
}
