import { type ReactNode, useMemo } from "react";
import type { HashedAction } from "@/lib/protocol/action-kinds";
import { sha256 } from "@/lib/protocol/sha256";
import { shorten } from "@/lib/protocol/unicode";
import { tryWithHash } from "../../../lib/engine/plan/try-action";
import { Callout } from "../ui/callout";
import { MissBody } from "./miss-body";
import { MissSummary } from "./miss-summary";
import type { MissViewProps } from "./miss-view-props";
import { ResultPane } from "./panes";
import { UseButton, Verdict } from "./verdict";

interface WrongHashProps extends MissViewProps {
  fileText: string;
  action: HashedAction;
}

/** A stale or malformed hash beside the file's own, and what the action would do with that. It is never swapped unsaid. */
export function WrongHash({ action, ...miss }: WrongHashProps): ReactNode {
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
            <Verdict ok title="With the file's hash, it applies">
              <p>The reply may have been written for other text, so read the result before you use it.</p>
            </Verdict>
            {onUse && <UseButton label="Use it with the file's hash" onUse={() => onUse(trial.actions)} />}
          </div>
          {trial.text !== null && <ResultPane path={path} before={fileText} after={trial.text} />}
        </>
      )}
    </>
  );
}
