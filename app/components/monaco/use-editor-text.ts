import type { editor } from "monaco-editor/editor";
import { useEffect, useEffectEvent, useRef } from "react";
import { levelled } from "@/lib/engine/text/file-text";

const LF_TEXT: editor.EndOfLinePreference.LF = 1;
const MAX_PENDING = 100;
/** Spaces, the soft hyphen, joiners and direction marks: what typeset Russian, French, Japanese or Persian is full of. */
const TYPOGRAPHIC = /[\u00A0\u00AD\u2002-\u200A\u200C-\u200F\u202F\u3000]/g;
const MAX_STRAYS = 100;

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

/**
 * The invisible characters that this text uses as a matter of course. Monaco boxes each invisible one, and past a
 * thousand covers the text with a banner. A stray one is still worth its box.
 */
export function ordinaryInvisibles(text: string): Record<string, true> {
  const counts = new Map<string, number>();
  for (const [character] of text.matchAll(TYPOGRAPHIC)) counts.set(character, (counts.get(character) ?? 0) + 1);
  const ordinary = [...counts].filter(([, count]) => count > MAX_STRAYS);
  return Object.fromEntries(ordinary.map(([character]) => [character, true]));
}
