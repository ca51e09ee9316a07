import { type ReactNode, useDeferredValue, useMemo } from "react";
import { tryAction } from "@/lib/engine/plan/try-action";
import { viewOf } from "@/lib/engine/text/file-text";
import type { Action } from "@/lib/protocol/reply";
import { Bench, type BenchedMiss, CodeField, MissVerdict, UseButton, useDraft, Verdict } from "./bench";
import { layersOfMiss } from "./layers";
import { MarkedFile, ResultPane, TextComparison } from "./panes";

/** A patch on the file that one of its hunks missed. The hunks depend on each other, so it is judged whole. */
export function PatchBench(props: BenchedMiss & { action: Extract<Action, { kind: "PATCH_FILE" }> }): ReactNode {
  const { path, fileText, actions, actionIndex, action, failure: recorded, onUse } = props;
  const [draft, setDraft] = useDraft<string>(props, action);
  const patch = draft ?? action.patch;
  const judged = useDeferredValue(patch);
  const view = useMemo(() => viewOf(fileText), [fileText]);
  const { failures, text } = useMemo(
    () => tryAction(fileText, [{ ...action, patch: judged }]),
    [fileText, action, judged],
  );
  const miss = failures.find(({ edit_index }) => edit_index === recorded.edit_index) ?? failures[0] ?? null;
  const layers = useMemo(() => layersOfMiss(view, miss), [view, miss]);
  const focusAt = layers[0]?.marks[0]?.start;

  const form = (
    <>
      <CodeField
        name="patch"
        value={patch}
        style={{ maxHeight: 340 }}
        onChange={({ target }) => setDraft(target.value)}
      />
      {miss ? <MissVerdict miss={miss} recorded={recorded} /> : <Verdict ok title="Applies" />}
    </>
  );
  const use = (
    <UseButton disabled={miss !== null} action={() => onUse(actions.with(actionIndex, { ...action, patch }))}>
      Use this patch
    </UseButton>
  );
  return (
    <Bench form={form} buttons={use} onReset={patch === action.patch ? null : () => setDraft(null)}>
      <MarkedFile title="The file as it was then" path={path} view={view} layers={layers} focusAt={focusAt} />
      {text !== null && <ResultPane path={path} before={fileText} after={text} isSuspected={miss !== null} />}
      {miss && <TextComparison failure={miss} field="hunk" />}
    </Bench>
  );
}
