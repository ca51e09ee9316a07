import type { editor } from "monaco-editor/editor";
import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";

const BAR_HEIGHT = 28;
/** Of the gaps after one line, a bar's comes after that of a fold. */
const AFTER_FOLDS = 20_000;

/** A row of controls across a diff. */
export interface LineBar {
  /** It stands above this line of the new text, even if the line is folded away. */
  line: number;
  /** The same place in the old text. Without it, a fold just above the bar is drawn on one side only. */
  oldLine?: number;
  content: ReactNode;
}

/** Monaco makes a gap for each bar. It hides what is in a gap from screen readers, so the bars lie over the editor. */
export function LineBars({ view, bars }: { view: editor.IDiffEditor; bars: LineBar[] }): ReactNode {
  const layer = useRef<HTMLDivElement>(null);
  const places = bars.map(({ line, oldLine }) => `${line} ${oldLine}`).join();
  const currentBars = useEffectEvent((): LineBar[] => bars);

  useEffect(() => {
    const lines = currentBars().map(({ line }) => line);
    const oldLines = currentBars().flatMap(({ oldLine }) => oldLine ?? []);
    const elements = [...(layer.current?.querySelectorAll<HTMLElement>(":scope > div") ?? [])];
    const moveBar = (index: number, top: number): void => elements[index]?.style.setProperty("top", `${top}px`);
    const closers = [openGaps(view.getModifiedEditor(), lines, moveBar), openGaps(view.getOriginalEditor(), oldLines)];
    return () => {
      for (const close of closers) close();
    };
  }, [view, places]);

  return (
    <div ref={layer} className="pointer-events-none absolute inset-0 overflow-clip">
      {bars.map(({ line, content }, index) => (
        // biome-ignore lint/a11y/noStaticElementInteractions: the focus is that of a control inside.
        <div
          key={index}
          className="pointer-events-auto absolute inset-x-0 -top-full"
          style={{ height: BAR_HEIGHT }}
          onFocus={({ target }) =>
            target.matches(":focus-visible") && view.getModifiedEditor().revealLineInCenterIfOutsideViewport(line)
          }
        >
          {content}
        </div>
      ))}
    </div>
  );
}

/** Keeps a gap above each of these lines, and returns the function that closes them. */
function openGaps(
  side: editor.ICodeEditor,
  lines: number[],
  onMove?: (index: number, top: number) => void,
): () => void {
  let gaps: string[] = [];
  const open = (): void =>
    side.changeViewZones((zones) => {
      gaps = lines.map((line, index) =>
        zones.addZone({
          afterLineNumber: line - 1,
          heightInPx: BAR_HEIGHT,
          ordinal: AFTER_FOLDS + index,
          showInHiddenAreas: true,
          domNode: document.createElement("div"),
          onDomNodeTop: (top) => onMove?.(index, top),
        }),
      );
    });
  open();
  // A new comparison starts with no gaps.
  const listener = side.onDidChangeModel(open);
  return () => {
    listener.dispose();
    side.changeViewZones((zones) => {
      for (const gap of gaps) zones.removeZone(gap);
    });
  };
}
