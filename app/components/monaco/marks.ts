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
