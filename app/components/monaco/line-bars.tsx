import type { editor } from "monaco-editor/editor";
import { type ReactNode, useEffect, useRef } from "react";

const BAR_HEIGHT = 28;
/** Of the gaps after one line, a bar's comes after that of a fold. */
const AFTER_FOLDS = 20_000;

/** A row of controls across a diff. */
export interface LineBar {
  /** It stands above this line of the new text, even if the line is folded away. */
  line: number;
  content: ReactNode;
}

/** Monaco makes a gap for each bar. It hides what is in a gap from screen readers, so the bars lie over the editor. */
export function LineBars({ view, bars }: { view: editor.ICodeEditor; bars: LineBar[] }): ReactNode {
  const layer = useRef<HTMLDivElement>(null);
  const lines = bars.map(({ line }) => line).join();

  useEffect(() => {
    const elements = [...(layer.current?.querySelectorAll<HTMLElement>(":scope > div") ?? [])];
    let gaps: string[] = [];
    const clear = (): void =>
      view.changeViewZones(({ removeZone }) => {
        for (const gap of gaps) removeZone(gap);
      });
    const place = (): void =>
      view.changeViewZones((zones) => {
        gaps = elements.map((element, index) =>
          zones.addZone({
            afterLineNumber: Number(element.dataset.line) - 1,
            heightInPx: BAR_HEIGHT,
            ordinal: AFTER_FOLDS + index,
            showInHiddenAreas: true,
            domNode: document.createElement("div"),
            onDomNodeTop: (top) => element.style.setProperty("top", `${top}px`),
          }),
        );
      });
    place();
    // A new comparison starts with no gaps.
    const listener = view.onDidChangeModel(place);
    return () => {
      listener.dispose();
      clear();
    };
  }, [view, lines]);

  return (
    <div ref={layer} className="pointer-events-none absolute inset-0 overflow-clip">
      {bars.map(({ line, content }, index) => (
        // biome-ignore lint/a11y/noStaticElementInteractions: the focus is that of a control inside.
        <div
          key={index}
          data-line={line}
          className="pointer-events-auto absolute inset-x-0 -top-full right-2.5"
          style={{ height: BAR_HEIGHT }}
          onFocus={({ target }) => target.matches(":focus-visible") && view.revealLineInCenterIfOutsideViewport(line)}
        >
          {content}
        </div>
      ))}
    </div>
  );
}
