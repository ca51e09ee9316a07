import { type ReactNode, useMemo } from "react";
import { isDamageFailure } from "@/lib/engine/damage";
import { tryAction, tryWithHash } from "@/lib/engine/plan/try-action";
import { type HashedAction, isHashed } from "@/lib/protocol/action-kinds";
import { isErrorCode } from "@/lib/protocol/error-codes";
import type { Action } from "@/lib/protocol/reply";
import { sha256 } from "@/lib/protocol/sha256";
import { shorten } from "@/lib/protocol/unicode";
import { isWrongHash } from "@/lib/run/recovery-policy";
import { CodeView } from "../monaco/code-view";
import { Callout } from "../ui/notices";
import { ActionList } from "./action-list";
import { type Miss, UseButton, Verdict } from "./bench";
import { EditBench } from "./edit-bench";
import { MissSummary } from "./miss-summary";
import { Pane, PartialFile, ResultPane, TextComparison } from "./panes";
import { PatchBench } from "./patch-bench";

/**
 * Any one failure of an attempt: its cause, drawn on the file as it was, with the means to mend it. The engine judges
 * each change in the browser. Give the view a `key` for each failure, since it keeps what has been typed.
 */
export function MissView(props: Miss): ReactNode {
  const { fileText, failure, actions } = props;
  const action = actions[failure.action_index ?? -1];
  const hasBase = !props.isAgents && action !== undefined && isHashed(action);
  const isAboutHash = hasBase && fileText !== null && isErrorCode(failure.code) && isWrongHash(failure.code);
  return (
    <div className="@container">
      <MissSummary {...props} />
      {isAboutHash ? <WrongHash {...props} fileText={fileText} action={action} /> : <MissBody {...props} />}
    </div>
  );
}

/** The evidence for a failure: a bench where the change can be judged again, and otherwise what the trace kept. */
function MissBody(props: Miss): ReactNode {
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

  const { excerpt, passages } = failure;
  const title = isDamageFailure(failure)
    ? "The lines as the change would leave them"
    : "The file's lines, as they were then";
  return (
    <>
      {passages && <PartialFile failure={failure} />}
      {excerpt && !passages && (
        <Pane title={title}>
          <CodeView label={`Part of ${path}`} path={path} value={excerpt.text} firstLine={excerpt.start_line} />
        </Pane>
      )}
      <TextComparison failure={failure} />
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

/** A stale or malformed hash beside the file's own, and what the action would do with that. It is never swapped unsaid. */
function WrongHash({ action, ...miss }: Miss & { fileText: string; action: HashedAction }): ReactNode {
  const { path, fileText, actions, onUse } = miss;
  const hash = useMemo(() => sha256(fileText), [fileText]);
  const trial = useMemo(() => tryWithHash(fileText, hash, actions, action), [fileText, hash, actions, action]);
  const [failure] = trial.failures;
  const next = failure && { ...miss, actions: trial.actions, failure, shown: null };

  return (
    <>
      <dl className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-3 gap-y-1 border-t px-3 py-2.5 text-xs">
        <dt className="text-muted">The reply's base_sha256</dt>
        <dd className="font-mono text-danger wrap-anywhere">{shorten(action.base_sha256 || "(none)", 200)}</dd>
        <dt className="text-muted">The file's SHA-256</dt>
        <dd className="font-mono text-success wrap-anywhere">{hash}</dd>
      </dl>
      {next ? (
        <div className="border-t">
          <Callout tone="warning" title="With the file's hash, it would still fail" className="mx-3 mt-3">
            What follows has that hash in place of the reply's, and so will a preview made from it.
          </Callout>
          <MissSummary {...next} />
          <MissBody {...next} />
        </div>
      ) : (
        <>
          <div className="flex flex-wrap items-center gap-3 border-t p-3 *:first:flex-1 *:first:basis-80">
            <Verdict
              ok
              title="With the file's hash, it applies"
              text="The reply may have been written for other text, so read the result before you use it."
            />
            <UseButton action={() => onUse(trial.actions)}>Use it with the file's hash</UseButton>
          </div>
          {trial.text !== null && <ResultPane path={path} before={fileText} after={trial.text} />}
        </>
      )}
    </>
  );
}
