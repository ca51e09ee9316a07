"use client";

import type { editor } from "monaco-editor/editor";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { EditorFrame, useMonaco } from "./editor-frame";
import { LINE_HEIGHT, sharedOptions } from "./editor-options";
import { languageOf } from "./load-monaco";
import { decorationOf, type Mark } from "./marks";
import { PlainLines } from "./plain-lines";
import { useEditorText } from "./use-editor-text";

const PADDING = 6;

interface CodeViewProps {
  /** Names the editor for a screen reader. */
  label: string;
  /** Chooses the language. */
  path: string;
  value: string;
  /** Makes the text editable. It is given the text with LF endings and no BOM. */
  onChange?: (text: string) => void;
  marks?: readonly Mark[];
  /** An offset to scroll to, counted as a mark's is. A wrapped line may be longer than the view is tall. */
  revealAt?: number;
  /** The number of the first line, when `value` is an excerpt. */
  firstLine?: number;
  wrap?: boolean;
  /** The view is as tall as its text, up to this many pixels. */
  maxHeight?: number;
  /** A fixed CSS height instead. */
  height?: number | string;
}

/** One text in Monaco. */
export function CodeView(props: CodeViewProps): ReactNode {
  const { label, path, value, onChange, marks, revealAt, firstLine = 1, wrap, maxHeight = 520, height } = props;
  const loaded = useMonaco();
  const { monaco } = loaded;
  const container = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<editor.IStandaloneCodeEditor | null>(null);
  const [contentHeight, setContentHeight] = useState(() => value.split("\n", 200).length * LINE_HEIGHT + 2 * PADDING);
  const readOnly = !onChange;

  useEditorText(view, value, onChange);

  const reportClick = useEffectEvent((offset: number): void => {
    marks?.find((mark) => mark.onClick && mark.start <= offset && offset <= mark.end)?.onClick?.();
  });

  useEffect(() => {
    if (!monaco || !container.current) return;
    const model = monaco.editor.createModel("", languageOf(monaco, path));
    const padding = { top: PADDING, bottom: PADDING };
    const created = monaco.editor.create(container.current, { ...sharedOptions(), padding, model });
    created.onDidContentSizeChange(() => setContentHeight(created.getContentHeight()));
    created.onMouseUp(({ event, target: { position } }) => {
      // The first click of two may have scrolled another mark under the pointer.
      if (position && event.detail < 2 && created.getSelection()?.isEmpty()) reportClick(model.getOffsetAt(position));
    });
    setView(created);
    return () => {
      created.dispose();
      model.dispose();
    };
  }, [monaco, path]);

  useEffect(() => {
    view?.updateOptions({
      ariaLabel: label,
      readOnly,
      wordWrap: wrap ? "on" : "off",
      lineNumbers: firstLine === 1 ? "on" : (line) => String(line + firstLine - 1),
      lineNumbersMinChars: String(firstLine).length + 3,
    });
  }, [view, label, readOnly, wrap, firstLine]);

  // This follows `value` too, because a new text wipes the decorations.
  useEffect(() => {
    const model = view?.getModel();
    if (!view || !model || !monaco) return;
    const shown = view.createDecorationsCollection(marks?.map((mark) => decorationOf(monaco, model, mark)));
    return () => shown.clear();
  }, [monaco, view, value, marks]);

  useEffect(() => {
    const place = revealAt === undefined ? undefined : view?.getModel()?.getPositionAt(revealAt);
    if (!monaco || !view || !place) return;
    const { Immediate } = monaco.editor.ScrollType;
    view.revealPositionInCenterIfOutsideViewport(place, Immediate);
    // The box may yet grow to fit its text, which moves its centre.
    let centredAt = view.getLayoutInfo().height;
    const resized = view.onDidLayoutChange((layout) => {
      if (layout.height !== centredAt && !view.hasTextFocus()) view.revealPositionInCenter(place, Immediate);
      centredAt = layout.height;
    });
    return () => resized.dispose();
  }, [monaco, view, revealAt]);

  const fitted = Math.min(contentHeight, maxHeight);
  const plain = <PlainLines text={value} marks={marks} revealAt={revealAt} firstLine={firstLine} height={fitted} />;
  return (
    <EditorFrame {...loaded} container={container} height={height ?? fitted} meanwhile={readOnly ? plain : null} />
  );
}
