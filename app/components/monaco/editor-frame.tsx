import type { editor } from "monaco-editor/editor";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { languageOf, loadMonaco, type Monaco } from "./load-monaco";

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

interface EditorFrameProps {
  /** Chooses the language. Another path makes another editor. */
  path: string;
  /** Makes the editor once Monaco has loaded, and returns the function that disposes of it. */
  mount: (monaco: Monaco, box: HTMLElement, language: string) => () => void;
  height: number;
  /** Hides the editor until it is fit to be seen. */
  cover: ReactNode;
  /** Drawn over the editor. */
  children?: ReactNode;
}

/** The box that an editor is mounted in, and what shows there until it is. */
export function EditorFrame({ path, mount, height, cover, children }: EditorFrameProps): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const [hasFailed, setFailed] = useState(false);
  const mountIn = useEffectEvent(mount);

  useEffect(() => {
    let unmount: (() => void) | undefined;
    let element = box.current;
    const start = (monaco: Monaco): void => {
      if (element) unmount = mountIn(monaco, element, languageOf(monaco, path));
    };
    loadMonaco().then(start, () => setFailed(true));
    return () => {
      element = null;
      unmount?.();
    };
  }, [path]);

  return (
    <div className="relative isolate min-w-0 bg-surface" style={{ height }}>
      <div ref={box} className="absolute inset-0 isolate" />
      {children}
      {cover && (
        <div className="absolute inset-0 grid place-items-center bg-surface text-xs text-muted">
          {hasFailed ? "The editor did not load. Check that the server is running, then reload the page." : cover}
        </div>
      )}
    </div>
  );
}
