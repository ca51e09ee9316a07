import { isRecord } from "../is-record";
import { MAX_JSON_DEPTH } from "../limits";
import { messageOf, type Refusal, type Result, refuse, succeed } from "../result";
import { shorten } from "../unicode";
import { findRepeatedKey, type JsonSpan, jsonSpans, spanAt } from "./json-spans";
import { findStrayAction } from "./unread-keys";

const REPLY_KEYS = ["actions", "summary", "context_requests", "memory_patch", "proposed_changes"];
const QUOTED_KEY = `["'“](?:${REPLY_KEYS.join("|")})["'”]\\s*:`;
const HOLDS_REPLY_KEY = new RegExp(QUOTED_KEY);
const ENDS_IN_REPLY_KEY = new RegExp(`${QUOTED_KEY}\\s*$`);
const HOLDS_ACTION = /"kind"\s*:|\bkind'?\s*:\s*["'][A-Z]+_(?:FILE|DIR)/;
const GOES_ON = /^[\s\]}]*,\s*(?:\{\s*)?"\w+"\s*:/;
/** The file of a patch in the prose. Inside JSON, no patch has real line breaks. */
const PATCHED_FILE = /^(?:\+\+\+ b\/|\*\*\* (?:Add|Update|Delete) File: )(\S+)/gm;
const THINK_START = /^\s*<think>/;
const THINK_END = "</think>";

/** The one JSON value with a reply's shape in a model's text. A broken value is never mended, nor looked into. */
export function findReply(text: string): Result<unknown> {
  const trimmed = text.trim();
  if (trimmed === "") return unparsable("The reply is empty.");
  const whole = parseSpan(trimmed, { ...spanAt(trimmed, 0), end: trimmed.length });
  if (whole.ok) {
    const isEmptyList = Array.isArray(whole.value) && whole.value.length === 0;
    if (isEmptyList || hasReplyShape(whole.value)) return checkKeys(trimmed) ?? whole;
    return unparsable("The JSON is neither an object with `actions` or `summary`, nor an array of actions.");
  }
  const answer = withoutThinking(trimmed);
  return answer === null ? unparsable("The reply was cut off inside its <think> block.") : findInProse(answer);
}

function findInProse(text: string): Result<unknown> {
  let reply: { source: string; value: unknown; canonical?: string } | undefined;
  const others: JsonSpan[] = [];
  for (const span of jsonSpans(text)) {
    const source = text.slice(span.start, span.end);
    if (!looksLikeReply(source)) {
      if (HOLDS_ACTION.test(source)) others.push(span);
      continue;
    }
    if (isFragment(text, span)) return unparsable("The reply's JSON is malformed: its brackets do not pair up.");
    if (source === reply?.source) continue;
    const parsed = parseSpan(text, span);
    if (!parsed.ok) return parsed;
    if (!hasReplyShape(parsed.value)) continue;
    const repeated = checkKeys(source);
    if (repeated) return repeated;
    if (reply) {
      reply.canonical ??= canonicalJson(reply.value);
      if (reply.canonical !== canonicalJson(parsed.value)) return unparsable("The text holds two replies that differ.");
    }
    reply ??= { source, value: parsed.value };
  }
  if (!reply) return unparsable("The text holds no JSON object with `actions` or `summary`.");
  const beside = others.map((span) => parseSpan(text, span)).flatMap((parsed) => (parsed.ok ? [parsed.value] : []));
  const { source, value } = reply;
  const isSplit =
    findStrayAction({ beside }, isRecord(value) ? value.actions : value) !== null ||
    [...text.matchAll(PATCHED_FILE)].some(([, name = ""]) => !source.includes(name));
  return isSplit ? unparsable("The text holds a change outside its reply.") : succeed(value);
}

function checkKeys(json: string): Refusal | null {
  const key = findRepeatedKey(json);
  return key === null
    ? null
    : unparsable(`One object has the key ${JSON.stringify(shorten(key, 40))} twice, with different values.`);
}

function withoutThinking(text: string): string | null {
  const end = endOfThinking(text);
  if (end >= 0) return text.slice(end + THINK_END.length);
  return THINK_START.test(text) ? null : text;
}

/** The first closing tag that is not inside a valid JSON value, or -1. */
function endOfThinking(text: string): number {
  let tag = text.indexOf(THINK_END);
  for (const span of jsonSpans(text)) {
    if (tag < span.start) break;
    if (tag >= span.end) continue;
    if (!parseSpan(text, span).ok) break;
    tag = text.indexOf(THINK_END, span.end);
  }
  return tag;
}

function looksLikeReply(source: string): boolean {
  if (HOLDS_REPLY_KEY.test(source)) return true;
  return (source.startsWith("[") || /\bactions\s*:/.test(source)) && HOLDS_ACTION.test(source);
}

/** A bracket too few or too many leaves a piece that is valid by itself, yet is not the whole reply. */
function isFragment(text: string, { start, end }: JsonSpan): boolean {
  return ENDS_IN_REPLY_KEY.test(text.slice(Math.max(0, start - 60), start)) || GOES_ON.test(text.slice(end, end + 120));
}

function parseSpan(text: string, span: JsonSpan): Result<unknown> {
  if (span.depth > MAX_JSON_DEPTH) return unparsable(`The reply's JSON is nested over ${MAX_JSON_DEPTH} levels deep.`);
  try {
    return succeed(JSON.parse(text.slice(span.start, span.end)));
  } catch (error) {
    if (!span.closed) return unparsable("The reply's JSON is cut off, or lacks a closing quote or bracket.");
    return unparsable(`The reply's JSON is malformed (${shorten(messageOf(error).replace(/\s+/g, " "), 120)}).`);
  }
}

function hasReplyShape(value: unknown): boolean {
  if (Array.isArray(value)) return value.some((item) => isRecord(item) && "kind" in item);
  return isRecord(value) && REPLY_KEYS.some((key) => key in value);
}

function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_key: string, inner: unknown): unknown => {
    if (!isRecord(inner)) return inner;
    const present = Object.entries(inner).filter(([, field]) => field !== null);
    return Object.fromEntries(present.sort(([a], [b]) => (a < b ? -1 : 1)));
  });
}

function unparsable(reason: string): Refusal {
  return refuse("ERR_JSON_PARSE", `${reason} Send the whole reply as one JSON object.`);
}
