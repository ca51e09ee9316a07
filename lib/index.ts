// The package's entry point: the pure engine and the reply parser. It does no I/O, and also runs in a browser.
export type { Change, FileChange } from "./engine/change";
export type { Damage } from "./engine/damage";
export { type EditVerdict, judgeEdit } from "./engine/edit/judge-edit";
export type { Cause, Failure, Fix, LineRange } from "./engine/failure";
export { describeChanges, unifiedDiff } from "./engine/plan/describe-changes";
export { type Plan, type PlanOptions, planChanges, targetsOf } from "./engine/plan/plan-changes";
export { repairLocally } from "./engine/plan/safe-fixes";
export { type Entry, entryOfBytes, entryOfText, type Snapshot, type Snapshots, type Target } from "./engine/snapshot";
export { ERROR_CODES, type ErrorCode, explainCode } from "./protocol/error-codes";
export { parseReply } from "./protocol/parse-reply";
export type { Action, ContextRequest, Edit, ProtocolVersion, Reply } from "./protocol/reply";
export { replyJsonSchema } from "./protocol/reply-json-schema";
export type { Problem, Result } from "./protocol/result";
export { sha256 } from "./protocol/sha256";
