"use client";

import type { ReactNode } from "react";
import { isHashed } from "@/lib/protocol/action-kinds";
import { isErrorCode } from "@/lib/protocol/error-codes";
import { isWrongHash } from "@/lib/run/recovery-policy";
import { MissBody } from "./miss-body";
import { MissSummary } from "./miss-summary";
import type { MissViewProps } from "./miss-view-props";
import { WrongHash } from "./wrong-hash";

/**
 * Any one failure of an attempt: its cause, drawn on the file as it was, with the means to mend it. The engine judges
 * each change in the browser. Give the view a `key` for each failure, since it keeps what has been typed.
 */
export function MissView(props: MissViewProps): ReactNode {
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
