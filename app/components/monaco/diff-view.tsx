"use client";

import clsx from "clsx";
import type { editor } from "monaco-editor/editor";
import { type ReactNode, useEffect, useEffectEvent, useMemo, useState } from "react";
import { levelled } from "@/lib/engine/text/file-text";
import { countNewlines, spanOfLine } from "@/lib/engine/text/lines";
import { Spinner } from "../ui/notices";
import { EditorFrame, LINE_HEIGHT, sharedOptions } from "./editor-frame";
import { type LineBar, LineBars } from "./line-bars";
import type { Monaco } from "./load-monaco";
import { drawMarks, type Mark } from "./marks";
import { useEditorText } from "./use-editor-text";

const DIFF_OPTIONS: editor.IDiffEditorOptions = {
  // A change of indentation is a change.
  ignoreTrimWhitespace: false,
  hideUnchangedRegions: { enabled: true, contextLineCount: 3, minimumLineCount: 4 },
  useInlineViewWhenSpaceIsLimited: false,
  renderOverviewRuler: false,
  renderGutterMenu: false,
  renderMarginRevertIcon: false,
  glyphMargin: false,
};

interface DiffViewProps {
  /** Chooses the language, and names the two sides for a screen reader. */
  path: string;
  before: string;
  after: string;
  /** One column, where the default is side by side. */
  inline?: boolean;
  /** Makes the right side editable, and puts the cursor at its first change. */
  editing?: {
    /** It is given the text with LF endings and no BOM. */
    onChange: (after: string) => void;
    /** Called on Esc, the way out of an editor in which Tab indents. */
    onLeave: () => void;
  };
  bars?: LineBar[];
  /** Lines of the right side to mark, each with the kind of its damage. */
  damage?: { line: number; kind: string }[];
  /** Called each time that the changes have been worked out and marked. */
  onCompared?: () => void;
  wrap?: boolean;
  /** The view is as tall as the diff, up to this many pixels. */
  maxHeight?: number;
}

/** Two texts compared in Monaco, with the unchanged stretches folded. */
export function DiffView(props: DiffViewProps): ReactNode {
  const { path, before, after, inline, editing, bars = [], damage, onCompared, wrap, maxHeight = 560 } = props;
  const [view, setView] = useState<editor.IStandaloneDiffEditor | null>(null);
  const [contentHeight, setContentHeight] = useState(8 * LINE_HEIGHT);
  const [isCompared, setCompared] = useState(false);
  const readOnly = !editing;
  const options = useMemo<editor.IDiffEditorConstructionOptions & editor.IGlobalEditorOptions>(
    () => ({
      readOnly,
      tabFocusMode: readOnly,
      renderSideBySide: !inline,
      wordWrap: wrap ? "on" : "off",
      originalAriaLabel: `${path}, before`,
      modifiedAriaLabel: `${path}, after`,
    }),
    [path, readOnly, inline, wrap],
  );

  useEditorText(view?.getOriginalEditor(), before);
  useEditorText(view?.getModifiedEditor(), after, editing?.onChange);
  const leave = useEffectEvent((): void => editing?.onLeave());
  const reportCompared = useEffectEvent((): void => onCompared?.());

  function mount(monaco: Monaco, box: HTMLElement, language: string): () => void {
    const original = monaco.editor.createModel(levelled(before), language);
    const modified = monaco.editor.createModel(levelled(after), language);
    const created = monaco.editor.createDiffEditor(box, { ...sharedOptions(), ...DIFF_OPTIONS });
    // Monaco makes every editor's tooltips through the services of the newest one. A diff editor's go when it is
    // disposed, and the next widget that another editor builds then throws. A plain editor's services last.
    monaco.editor.create(document.createElement("div"), { model: null }).dispose();
    // Monaco drops labels that it is created with, and until the next render it would be nameless and editable.
    created.updateOptions(options);
    let compared = created.createViewModel({ original, modified });
    created.setModel(compared);
    // Monaco unfolds everything when a text is replaced whole. A new comparison folds it again.
    const refold = ({ isFlush }: editor.IModelContentChangedEvent): void => {
      if (!isFlush) return;
      queueMicrotask(() => {
        if (modified.isDisposed()) return;
        const outdated = compared;
        compared = created.createViewModel({ original, modified });
        created.setModel(compared);
        outdated.dispose();
      });
    };
    for (const model of [original, modified]) model.onDidChangeContent(refold);
    const right = created.getModifiedEditor();
    // Before the diff is known nothing is folded, and fitting the whole file would make the page jump.
    const fit = (): void => {
      if (created.getLineChanges()) setContentHeight(right.getContentHeight());
    };
    created.onDidUpdateDiff(() => {
      if (!created.getLineChanges()) return;
      fit();
      setCompared(true);
      reportCompared();
    });
    right.onKeyDown(({ keyCode }) => keyCode === monaco.KeyCode.Escape && leave());
    right.onDidContentSizeChange(fit);
    setView(created);
    return () => {
      // In this order, a diff that is still being computed is dropped without an error.
      created.setModel(null);
      for (const part of [compared, created, original, modified]) part.dispose();
    };
  }

  useEffect(() => {
    if (view?.getModel()) view.updateOptions(options);
  }, [view, options]);

  // This follows `after` too, because a new text wipes the decorations.
  const places = JSON.stringify(damage?.map(({ line, kind }) => [line, kind]) ?? []);
  useEffect(() => {
    if (view?.getModel() && isCompared) return markDamage(view.getModifiedEditor(), JSON.parse(places));
  }, [view, isCompared, after, places]);

  useEffect(() => {
    if (readOnly || !view?.getModel()) return;
    const right = view.getModifiedEditor();
    // A cursor that the user has placed stays. Left on line 1, it could be inside a fold.
    if (right.getPosition()?.equals({ lineNumber: 1, column: 1 })) {
      right.setPosition({ lineNumber: view.getLineChanges()?.[0]?.modifiedStartLineNumber || 1, column: 1 });
    }
    right.focus();
  }, [view, readOnly]);

  const cover = !isCompared && <Spinner label={view ? "Comparing…" : "Loading the editor…"} />;
  return (
    <div className={clsx("min-w-0", before === "" && "diff-from-nothing", after === "" && "diff-to-nothing")}>
      <EditorFrame path={path} mount={mount} height={Math.min(contentHeight, maxHeight)} cover={cover}>
        {view && bars.length > 0 && <LineBars view={view} bars={bars} />}
      </EditorFrame>
    </div>
  );
}

/** Marks damaged lines, and returns the function that takes the marks off. */
function markDamage(side: editor.ICodeEditor, places: [line: number, kind: string][]): (() => void) | undefined {
  if (places.length === 0) return;
  const text = levelled(side.getValue());
  const known = places.filter(([line]) => line >= 1 && line <= countNewlines(text) + 1);
  const cursors = known.map(([line]) => ({
    selectionStartLineNumber: line,
    selectionStartColumn: 1,
    positionLineNumber: line,
    positionColumn: 1,
  }));
  // Monaco unfolds the unchanged lines that a cursor is in, and damage may show far from the change.
  if (cursors.length > 0 && !side.hasTextFocus()) side.setSelections(cursors);
  const marks = known.map(([line, note]): Mark => ({ ...spanOfLine(text, line), tone: "danger", note }));
  return drawMarks(side, marks);
}
