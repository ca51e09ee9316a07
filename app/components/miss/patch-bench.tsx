"use client";

import { RotateCcw } from "lucide-react";
import { type ReactNode, useDeferredValue, useMemo } from "react";
import { viewOf } from "@/lib/engine/text/file-text";
import type { Action } from "@/lib/protocol/reply";
import { tryAction } from "../../../lib/engine/plan/try-action";
import { Button } from "../ui/button";
import { useTabState } from "../ui/use-tab-state";
import { CodeField } from "./edit-form";
import { layersOfMiss } from "./layers";
import { MarkedFile } from "./marked-file";
import type { MissViewProps } from "./miss-view-props";
import { Bench, ResultPane } from "./panes";
import { TextComparison } from "./text-comparison";
import { useDraftKey } from "./use-draft-key";
import { MissVerdict, UseButton, Verdict } from "./verdict";

interface PatchBenchProps extends MissViewProps {
  fileText: string;
  actionIndex: number;
  action: Extract<Action, { kind: "PATCH_FILE" }>;
}

/** A patch on the file that one of its hunks missed. The hunks depend on each other, so it is judged whole. */
export function PatchBench(props: PatchBenchProps): ReactNode {
  const { path, fileText, actions, actionIndex, action, failure: recorded, onUse } = props;
  const [patch, setPatch] = useTabState(useDraftKey(path, fileText, action), action.patch);
  const judged = useDeferredValue(patch);
  const view = useMemo(() => viewOf(fileText), [fileText]);
  const { failures, text } = useMemo(
    () => tryAction(fileText, [{ ...action, patch: judged }]),
    [fileText, action, judged],
  );
  const miss = failures.find(({ edit_index }) => edit_index === recorded.edit_index) ?? failures[0] ?? null;
  const layers = useMemo(() => layersOfMiss(view, miss), [view, miss]);

  const evidence = (
    <>
      <MarkedFile
        title="The file as it was then"
        path={path}
        view={view}
        layers={layers}
        focusAt={layers[0]?.marks[0]?.start}
      />
      {text !== null && <ResultPane path={path} before={fileText} after={text} isSuspected={miss !== null} />}
      {miss?.nearest && <TextComparison nearest={miss.nearest} firstLine={miss.lines?.start} field="hunk" />}
    </>
  );
  const controls = (
    <>
      <CodeField name="patch" value={patch} maxHeight={340} onText={setPatch} />
      {miss ? <MissVerdict miss={miss} recorded={recorded.message} /> : <Verdict ok title="Applies" />}
      <div className="flex flex-wrap gap-2">
        {onUse && (
          <UseButton
            label="Use this patch"
            disabled={miss !== null}
            onUse={() => onUse(actions.with(actionIndex, { ...action, patch }))}
          />
        )}
        {patch !== action.patch && (
          <Button variant="ghost" icon={RotateCcw} onClick={() => setPatch(action.patch)}>
            Reset
          </Button>
        )}
      </div>
    </>
  );
  return <Bench evidence={evidence} controls={controls} />;
}
