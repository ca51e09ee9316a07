"use client";

import type { ReactNode } from "react";
import type { LineRange } from "@/lib/engine/failure";
import { isErrorCode } from "@/lib/protocol/error-codes";
import type { Action } from "@/lib/protocol/reply";
import type { Result } from "@/lib/protocol/result";
import { isHashFault } from "@/lib/run/recovery-policy";
import type { TraceFailure } from "@/lib/traces/trace-format";
import { HashFault } from "./hash-fault";
import { MissBody } from "./miss-body";
import { MissSummary } from "./miss-summary";

export interface MissViewProps {
  path: string;
  /** The whole file as the attempt found it; null if it was not text, or was not kept. */
  fileText: string | null;
  /** The whole reply. */
  actions: Action[];
  failure: TraceFailure;
  /** The lines that the prompt held; null where the prompt is not known. */
  shown: LineRange[] | null;
  /** Takes the whole reply, as mended here, to a preview. A refusal is shown beside the button. */
  onUse?: (actions: Action[]) => Promise<Result<unknown>>;
}

/**
 * Any one failure of an attempt: its cause, drawn on the file as it was, with the means to mend it. The engine judges
 * each change in the browser. Give the view a `key` for each failure, since it keeps what has been typed.
 */
export function MissView(props: MissViewProps): ReactNode {
  const { fileText, failure, actions } = props;
  const action = actions[failure.action_index ?? -1];
  const hasBase = action?.kind === "EDIT_FILE" || action?.kind === "PATCH_FILE";
  const isAboutHash = hasBase && fileText !== null && isErrorCode(failure.code) && isHashFault(failure.code);
  return (
    <div className="@container">
      <MissSummary {...props} />
      {isAboutHash ? <HashFault {...props} fileText={fileText} action={action} /> : <MissBody {...props} />}
    </div>
  );
}
