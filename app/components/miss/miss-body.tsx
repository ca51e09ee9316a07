import { type ReactNode, useMemo } from "react";
import { isDamageFailure } from "@/lib/engine/damage";
import type { Action } from "@/lib/protocol/reply";
import { tryAction } from "../../../lib/engine/plan/try-action";
import { CodeView } from "../monaco/code-view";
import { ActionList } from "./action-list";
import { EditBench } from "./edit-bench";
import type { MissViewProps } from "./miss-view-props";
import { Pane, ResultPane } from "./panes";
import { PartialFile } from "./partial-file";
import { PatchBench } from "./patch-bench";
import { TextComparison } from "./text-comparison";

/** The evidence for a failure: a bench where the change can be judged again, and otherwise what the trace kept. */
export function MissBody(props: MissViewProps): ReactNode {
  const { path, fileText, actions, failure } = props;
  const { action_index: actionIndex, edit_index: editIndex } = failure;
  const action = actions[actionIndex ?? -1];

  if (action && actionIndex !== null && fileText !== null && !isDamageFailure(failure)) {
    const bench = { ...props, fileText, actionIndex };
    const edit = action.kind === "EDIT_FILE" && action.edits?.[editIndex ?? -1];
    if (edit && editIndex !== null) return <EditBench {...bench} editIndex={editIndex} edit={edit} />;
    if (action.kind === "PATCH_FILE" && (editIndex !== null || failure.code === "ERR_PATCH_NOT_UNIFIED")) {
      return <PatchBench {...bench} action={action} />;
    }
    if (failure.code === "ERR_EDIT_SUSPICIOUS") return <SuspectedRewrite fileText={fileText} action={action} />;
  }

  const { excerpt, nearest, lines, passages } = failure;
  const title = isDamageFailure(failure)
    ? "The lines as the change would leave them"
    : "The file's lines, as they were then";
  return (
    <>
      {passages && <PartialFile passages={passages} marked={lines} nearest={nearest?.real} />}
      {excerpt && !passages && (
        <Pane title={title}>
          <CodeView label={`Part of ${path}`} path={path} value={excerpt.text} firstLine={excerpt.start_line} />
        </Pane>
      )}
      {nearest && <TextComparison nearest={nearest} firstLine={lines?.start} />}
      {action && (
        <div className="border-t">
          <ActionList actions={[action]} isAgents={props.isAgents} />
        </div>
      )}
    </>
  );
}

function SuspectedRewrite({ fileText, action }: { fileText: string; action: Action }): ReactNode {
  const text = useMemo(() => tryAction(fileText, [action]).text, [fileText, action]);
  return text !== null && <ResultPane path={action.path} before={fileText} after={text} isSuspected />;
}
