import type { editor } from "monaco-editor/editor";
import { useEffect, useEffectEvent, useRef } from "react";
import { ordinaryInvisibles } from "./ordinary-invisibles";

const LF_TEXT: editor.EndOfLinePreference.LF = 1;
const MAX_PENDING = 100;

/** Text as the views hold and report it: LF endings, and no BOM. */
export function levelled(text: string): string {
  return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

/** Keeps an editor's text at `value`, and reports what the user types. */
export function useEditorText(
  view: editor.ICodeEditor | null | undefined,
  value: string,
  onChange?: (text: string) => void,
): void {
  // Texts that were reported, and have yet to come back as `value`.
  const pending = useRef<string[]>([]);

  const report = useEffectEvent((text: string): void => {
    pending.current = [...pending.current.slice(-MAX_PENDING), text];
    onChange?.(text);
  });

  useEffect(() => {
    const listener = view?.onDidChangeModelContent(({ isFlush }) => {
      const model = view.getModel();
      // A flush is our own setValue, below.
      if (model && !isFlush) report(model.getValue(LF_TEXT));
    });
    return () => listener?.dispose();
  }, [view]);

  useEffect(() => {
    const model = view?.getModel();
    if (!view || !model) return;
    const text = levelled(value);
    view.updateOptions({ unicodeHighlight: { allowedCharacters: ordinaryInvisibles(text) } });
    // React can lag behind fast typing. To put an earlier keystroke's text back would lose the later ones.
    const echo = view.hasTextFocus() ? pending.current.indexOf(text) : -1;
    pending.current = echo < 0 ? [] : pending.current.slice(echo + 1);
    if (echo < 0 && model.getValue(LF_TEXT) !== text) model.setValue(text);
  }, [view, value]);
}
