import { pathOf } from "../protocol/paths";
import type { Action } from "../protocol/reply";
import { type Change, finalPathOf, newTextOf } from "./change";
import type { Damage } from "./damage";
import { placeOf } from "./diagnosis/place";
import { type Failure, failureOf } from "./failure";
import { viewOf } from "./text/file-text";
import { spanOfLine } from "./text/lines";

/** Damage as the failure of the last action on its file. The lines and excerpt are of the file as it would be left. */
export function failureOfDamage({ kind, path, line, message }: Damage, actions: Action[], changes: Change[]): Failure {
  const change = changes.find((each) => finalPathOf(each) === path);
  const index = actions.findLastIndex((action) => pathOf(action) === (change?.path ?? path));
  const view = viewOf((change && newTextOf(change)) ?? "");
  const cause = kind === "unchecked" || kind === "ambiguous" ? null : kind;
  return {
    ...failureOf({ code: "ERR_EDIT_SUSPICIOUS", message }, cause),
    ...(cause && view !== "" && placeOf(view, spanOfLine(view, line))),
    path,
    action_index: index < 0 ? null : index,
  };
}
