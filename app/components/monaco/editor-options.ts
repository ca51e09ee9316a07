import type { editor } from "monaco-editor/editor";

export const LINE_HEIGHT = 19;

/** What the code view and the diff view share: a quiet editor that neither traps the keyboard nor the wheel. */
export function sharedOptions(): editor.IEditorOptions & editor.IGlobalEditorOptions {
  return {
    automaticLayout: true,
    fontFamily: getComputedStyle(document.documentElement).getPropertyValue("--font-mono"),
    fontSize: 12,
    lineHeight: LINE_HEIGHT,
    lineNumbersMinChars: 4,
    lineDecorationsWidth: 16,
    minimap: { enabled: false },
    stickyScroll: { enabled: false },
    bracketPairColorization: { enabled: false },
    scrollBeyondLastLine: false,
    scrollbar: {
      alwaysConsumeMouseWheel: false,
      // Else they show only under the mouse, and a diff that goes on beyond its box looks complete.
      vertical: "visible",
      horizontal: "visible",
      verticalScrollbarSize: 10,
      horizontalScrollbarSize: 10,
    },
    overviewRulerBorder: false,
    hideCursorInOverviewRuler: true,
    renderLineHighlight: "none",
    fixedOverflowWidgets: true,
    contextmenu: false,
    links: false,
    colorDecorators: false,
    quickSuggestions: false,
    suggestOnTriggerCharacters: false,
    occurrencesHighlight: "off",
    // Tab moves on to the next control; Ctrl+] and Ctrl+[ indent.
    tabFocusMode: true,
    // Otherwise Monaco offers to delete U+2028 and U+2029 from the user's text.
    unusualLineTerminators: "off",
    // Cyrillic and Greek text is ordinary here.
    unicodeHighlight: { ambiguousCharacters: false },
  };
}
