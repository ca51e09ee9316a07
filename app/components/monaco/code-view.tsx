"use client";

import clsx from "clsx";
import type { editor } from "monaco-editor/editor";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { lineAt, lineEnd, spanOfLine } from "@/lib/engine/text/lines";
import { EditorFrame, LINE_HEIGHT, sharedOptions } from "./editor-frame";
import type { Monaco } from "./load-monaco";
import { drawMarks, type Mark } from "./marks";
import { useEditorText } from "./use-editor-text";

const PADDING = 6;
const MAX_PLAIN_LINE_CHARS = 400;
const AT_ONCE: editor.ScrollType.Immediate = 1;

interface CodeViewProps {
  /** Names the editor for a screen reader. */
  label: string;
  /** Chooses the language. */
  path: string;
  value: string;
  marks?: readonly Mark[];
  /** An offset to scroll to, counted as a mark's is. A wrapped line may be longer than the view is tall. */
  revealAt?: number;
  /** The number of the first line, when `value` is an excerpt. */
  firstLine?: number;
  wrap?: boolean;
  /** The view is as tall as its text, up to this many pixels. */
  maxHeight?: number;
  /** Called once the editor is there. */
  onDrawn?: () => void;
}

/** One text in Monaco, to be read. */
export function CodeView(props: CodeViewProps): ReactNode {
  const { label, path, value, marks, revealAt, firstLine = 1, wrap, maxHeight = 520, onDrawn } = props;
  const [view, setView] = useState<editor.IStandaloneCodeEditor | null>(null);
  const [contentHeight, setContentHeight] = useState(() => value.split("\n", 200).length * LINE_HEIGHT + 2 * PADDING);
  useEditorText(view, value);

  const reportClick = useEffectEvent((offset: number): void => {
    marks?.find((mark) => mark.onClick && mark.start <= offset && offset <= mark.end)?.onClick?.();
  });

  function mount(monaco: Monaco, box: HTMLElement, language: string): () => void {
    const padding = { top: PADDING, bottom: PADDING };
    const created = monaco.editor.create(box, { ...sharedOptions(), padding, language, readOnly: true });
    created.onDidContentSizeChange(() => setContentHeight(created.getContentHeight()));
    created.onMouseUp(({ event, target: { position } }) => {
      const offset = position && created.getModel()?.getOffsetAt(position);
      // The first click of two may have scrolled another mark under the pointer.
      if (typeof offset === "number" && event.detail < 2 && created.getSelection()?.isEmpty()) reportClick(offset);
    });
    setView(created);
    onDrawn?.();
    return () => created.dispose();
  }

  useEffect(() => {
    view?.updateOptions({
      ariaLabel: label,
      wordWrap: wrap ? "on" : "off",
      lineNumbers: firstLine === 1 ? "on" : (line) => String(line + firstLine - 1),
      lineNumbersMinChars: String(firstLine).length + 3,
    });
  }, [view, label, wrap, firstLine]);

  useEffect(() => (view && marks ? drawMarks(view, marks) : undefined), [view, value, marks]);

  useEffect(() => {
    const place = revealAt === undefined ? undefined : view?.getModel()?.getPositionAt(revealAt);
    if (!view || !place) return;
    view.revealPositionInCenterIfOutsideViewport(place, AT_ONCE);
    // The box may yet grow to fit its text, which moves its centre.
    let centredAt = view.getLayoutInfo().height;
    const resized = view.onDidLayoutChange((layout) => {
      if (layout.height !== centredAt && !view.hasTextFocus()) view.revealPositionInCenter(place, AT_ONCE);
      centredAt = layout.height;
    });
    return () => resized.dispose();
  }, [view, revealAt]);

  const height = Math.min(contentHeight, maxHeight);
  const cover = !view && <PlainLines {...props} room={Math.floor(height / LINE_HEIGHT)} />;
  return <EditorFrame path={path} mount={mount} height={height} cover={cover} />;
}

/** The lines that the editor will open at, to be read while it loads. */
function PlainLines(props: CodeViewProps & { room: number }): ReactNode {
  const { value: text, marks, revealAt = 0, firstLine = 1, room } = props;
  const centred = lineAt(text, revealAt) - (room >> 1);
  const first = Math.max(1, Math.min(centred, lineAt(text, text.length) - room + 1));
  const rows: ReactNode[] = [];
  for (let { start } = spanOfLine(text, first); rows.length < room && start < text.length; ) {
    const end = lineEnd(text, start);
    const mark = marks?.findLast((each) => each.start <= end && each.end > start);
    rows.push(
      <div key={start} className={clsx("flex gap-4", mark && `mark-${mark.tone} mark-lines`)}>
        <span className="min-w-[4ch] shrink-0 text-right text-muted">{firstLine + first - 1 + rows.length}</span>
        <span className="truncate whitespace-pre">{text.slice(start, end).slice(0, MAX_PLAIN_LINE_CHARS)}</span>
      </div>,
    );
    start = end + 1;
  }
  return <div className="size-full overflow-hidden py-1.5 font-mono text-xs/4.75 text-ink">{rows}</div>;
}
