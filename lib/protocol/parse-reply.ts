import type * as z from "zod";
import { isRecord } from "./is-record";
import { MAX_ACTIONS, MAX_EDITS_PER_ACTION, MAX_REPLY_BYTES, tooManyActions } from "./limits";
import type { ProtocolVersion, Reply } from "./reply";
import { replySchema } from "./reply-schema";
import { type Refusal, type Result, refuse, succeed } from "./result";
import { findReply } from "./scan/find-reply";
import { findMeaningfulKey, findStrayAction } from "./scan/unread-keys";
import { countBytes, shorten } from "./unicode";

/** Twice what any valid reply can list. A longer one is refused before each item gets an error of its own. */
const MAX_LIST_ITEMS = 2 * MAX_ACTIONS * MAX_EDITS_PER_ACTION;
const MAX_ISSUES_SHOWN = 5;

/**
 * Reads a model's text as a reply under one protocol. The JSON may stand in a fence or among prose. It never throws,
 * and never mends: text that is no such reply, or is over 8 MiB, gives a refusal whose message can go to the model.
 * With `anchorOptional`, a missing anchor is read as "": the whole file is then the window.
 * With `isPlan`, a reply with no actions may sketch some under keys of its own.
 */
export function parseReply(
  text: string,
  protocol: ProtocolVersion,
  options: { anchorOptional?: boolean; isPlan?: boolean } = {},
): Result<Reply> {
  if (text.length > MAX_REPLY_BYTES || countBytes(text) > MAX_REPLY_BYTES) {
    return refuse("ERR_CONTENT_TOO_LARGE", "The reply is over 8 MiB. Split the change into smaller ones.");
  }
  const found = findReply(text);
  if (!found.ok) return found;
  const fields = isRecord(found.value) ? found.value : { actions: found.value };
  const proposed = isRecord(fields.proposed_changes) ? fields.proposed_changes : {};
  const actions = lengthOf(fields.actions) === 0 ? (proposed.actions ?? fields.actions) : fields.actions;
  if (lengthOf(proposed.actions) > 0 && JSON.stringify(actions) !== JSON.stringify(proposed.actions)) {
    return refuse("ERR_SCHEMA_VALIDATION", "`proposed_changes.actions` differs from `actions`. Send only `actions`.");
  }
  const refusal = checkListSizes(actions, fields.context_requests);
  if (refusal) return refusal;

  const { context_requests, memory_patch } = fields;
  const summary = fields.summary ?? proposed.summary;
  const input = withoutNulls({ actions, summary, context_requests, memory_patch });
  // Compiling a parser would take longer than checking one reply without it.
  const parsed = replySchema(protocol, options.anchorOptional).safeParse(input, { reportInput: true, jitless: true });
  if (parsed.success) return checkUnread(fields, actions, parsed.data, options.isPlan) ?? succeed(parsed.data);
  const issues = parsed.error.issues.slice(0, MAX_ISSUES_SHOWN).map((issue) => describeIssue(issue, protocol));
  return wrongShape(issues.join("; "));
}

/** Refuses a reply that asks for something which the schema would drop. */
function checkUnread(fields: Record<string, unknown>, actions: unknown, reply: Reply, isPlan = false): Refusal | null {
  const hasActions = lengthOf(actions) > 0;
  const stray = isPlan && !hasActions ? null : findStrayAction(fields, actions);
  if (stray) {
    const message = `The reply has a change under ${stray}, where it would not be made. List every change in \`actions\`.`;
    return refuse(hasActions ? "ERR_SCHEMA_VALIDATION" : "ERR_APPLY_EMPTY_ACTIONS", message);
  }
  const key = findMeaningfulKey(fields, actions, reply.actions);
  return key ? wrongShape(`${key} is not in the protocol, and to ignore it would change the meaning`) : null;
}

function wrongShape(why: string): Refusal {
  return refuse("ERR_SCHEMA_VALIDATION", `The reply has the wrong shape: ${why}.`);
}

/** What is neither absent nor a list counts as one item, so that the schema gets to refuse it. */
function lengthOf(list: unknown): number {
  if (list === null || list === undefined) return 0;
  return Array.isArray(list) ? list.length : 1;
}

function checkListSizes(actions: unknown, requests: unknown): Refusal | null {
  const list: unknown[] = Array.isArray(actions) ? actions : [];
  if (list.length > MAX_ACTIONS) return tooManyActions(list.length);
  const edits = list.reduce<number>((sum, action) => sum + (isRecord(action) ? lengthOf(action.edits) : 0), 0);
  if (edits + lengthOf(requests) <= MAX_LIST_ITEMS) return null;
  return refuse("ERR_CONTENT_TOO_LARGE", `The reply lists over ${MAX_LIST_ITEMS} edits and requests. Send fewer.`);
}

/** Strict JSON modes write `null` for every field that is absent. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isRecord(value)) return value;
  const present = Object.entries(value).filter(([, field]) => field !== null && field !== undefined);
  return Object.fromEntries(present.map(([key, field]) => [key, withoutNulls(field)]));
}

function describeIssue(issue: z.core.$ZodIssue, protocol: ProtocolVersion): string {
  const field = issue.path.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`)).join("");
  return `${field.slice(1)} ${whatIsWrong(issue, protocol)}`;
}

function whatIsWrong(issue: z.core.$ZodIssue, protocol: ProtocolVersion): string {
  if (issue.code === "custom") return issue.message;
  if (issue.code === "too_small") return `must be ${issue.minimum} or more`;
  if (issue.code === "invalid_type") {
    if (issue.input === undefined) return "is missing";
    const expected = { int: "whole number", record: "object" }[issue.expected as string] ?? issue.expected;
    return `must be ${/^[aeiou]/.test(expected) ? "an" : "a"} ${expected}`;
  }
  if (issue.code !== "invalid_union" || !isRecord(issue.input)) return `is not valid (${issue.message})`;
  const key = String(issue.path.at(-1));
  if (issue.input[key] === undefined) return "is missing";
  const sent = shorten(JSON.stringify(issue.input[key]), 40);
  return `is ${sent}, which protocol v${protocol} does not have (${issue.message.replace(/^.*Expected/, "use")})`;
}
