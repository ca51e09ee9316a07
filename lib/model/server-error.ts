import * as z from "zod";
import { isRecord } from "../protocol/is-record";
import { type Refusal, refuse } from "../protocol/result";
import { quietly } from "../system/system-error";
import { quoteWithoutKey } from "./quote";

/** What a server said went wrong, whichever way it said it. The text may hold the key. */
export interface ServerError {
  /** The HTTP status; for an error inside a 200, the status that the error itself names, if any. */
  status: number;
  message: string;
  /** Its `type`, `code` and `param`, for matching. */
  labels: string;
  /** Such as "17s". */
  retryDelay?: string;
}

const errorSchema = z.looseObject({
  message: z.string().optional().catch(undefined),
  /** OpenRouter's: what the provider behind it said. */
  metadata: z.object({ raw: z.unknown() }).optional().catch(undefined),
  /** Google's is a list, and Anthropic's an object with a code. */
  details: z
    .preprocess(
      (given) => [given].flat(),
      z.array(z.object({ retryDelay: z.string(), error_code: z.string() }).partial()),
    )
    .optional()
    .catch(undefined),
});

// FastAPI servers list their complaints, and echo the request beside each; the echo must not be matched.
const complaintsSchema = z.array(z.object({ loc: z.array(z.union([z.string(), z.number()])), msg: z.string() }));

const QUOTA = /insufficient_quota|credit balance is too low|spend_limit|reached your .*usage limit/i;
const OVERFLOW = RegExp(
  [
    "context[ _](length|size|window|limit)|max_model_len|max(imum)? (prompt|input|model|sequence) (length|tokens)",
    "(prompt|input|messages?|conversation)( is| are)? too (long|large)|reduce the length of",
    "(prompt|input)[ _](length|tokens?|token count)\\b[^.]*\\bexceed|exceed[^.]* (token limit|number of tokens)",
    "too many (input )?tokens|less than \\d+ tokens",
  ].join("|"),
  "i",
);
/** Sent as a 429 where one request is over a whole minute's allowance, which no wait can mend. */
const TOO_LARGE = /request[ _](is )?too[ _]large|tokens must be reduced/i;
const ASKED_WAIT = /(?:(?:retry|again|resets?)[ -](?:in|after)|wait(?: for)?):? ((?:[\d.]+ ?[smh][a-z]* ?)+)/i;
const BAD_KEY = /authentication_error|invalid_api_key|api key not valid|valid api key/i;
const DECLINED = /content_filter|(content|bio|cyber)_policy|moderation/i;
const NO_WORKSPACE = /anthropic-workspace-id/i;
/** The model strayed from the schema this time, which says nothing against the schema. */
const SCHEMA_SLIP = /schema_enforcement_failed/;

/** An error inside a 200 often has a word for its code. These are the statuses that it would have had on its own. */
const STATUS_BY_WORD: [RegExp, number][] = [
  [/overloaded|unavailable|timeout|gateway|capacity/i, 503],
  [/(server|api|provider|upstream)_error|internal/i, 500],
  [/rate_limit|resource_exhausted|too_many_requests/i, 429],
  [/invalid_request/i, 400],
];

/** The error in a parsed body or stream event: under `error`, as an object or a string, perhaps inside an array. */
export function errorIn(body: unknown, status: number): ServerError | null {
  const value: unknown = Array.isArray(body) ? body[0] : body;
  return isRecord(value) && value.error ? describe(value.error, status) : null;
}

/** The error in a body that is known to report one. */
export function errorOfBody(text: string, status: number): ServerError {
  const body: unknown = quietly(() => JSON.parse(text));
  if (body === undefined) return { status, message: /^\s*</.test(text) ? "an HTML page" : text, labels: "" };
  const detail = isRecord(body) && "detail" in body ? body.detail : body;
  return errorIn(body, status) ?? errorIn(detail, status) ?? describe(detail, status);
}

function describe(error: unknown, status: number): ServerError {
  if (typeof error === "string") return { status, message: error, labels: "" };
  const complaints = complaintsSchema.safeParse(error).data;
  if (complaints) {
    return { status, message: complaints.map(({ loc, msg }) => `${loc.join(".")}: ${msg}`).join("; "), labels: "" };
  }
  const { message, type, code, param, metadata, details, status: word } = errorSchema.safeParse(error).data ?? {};
  const raw = metadata?.raw;
  const inner = raw ? errorOfBody(typeof raw === "string" ? raw : JSON.stringify(raw), status) : null;
  const labels = [type, code, param, word, details?.[0]?.error_code, inner?.labels]
    .filter((label) => typeof label === "string")
    .join(" ");
  const named =
    typeof code === "number" && code >= 400 && code < 600
      ? code
      : STATUS_BY_WORD.find(([words]) => words.test(labels))?.[1];
  return {
    status: status === 200 ? (named ?? status) : status,
    message: [message, inner?.message].filter(Boolean).join(": ") || JSON.stringify(error),
    labels,
    retryDelay: details?.find(({ retryDelay }) => retryDelay)?.retryDelay ?? inner?.retryDelay,
  };
}

/** The seconds that an error's own text asks for before a retry, as a Retry-After header would give them. */
export function retryAfterIn({ message, retryDelay = "" }: ServerError): string | null {
  const wait = ASKED_WAIT.exec(message)?.[1] ?? retryDelay;
  const parts = [...wait.toLowerCase().matchAll(/([\d.]+) ?(ms|milli|[smh])/g)];
  const secondsIn: Record<string, number> = { ms: 0.001, milli: 0.001, s: 1, m: 60, h: 3600 };
  const seconds = parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (secondsIn[unit] ?? 1), 0);
  return parts.length === 0 ? null : String(seconds);
}

export function mentions(error: ServerError, pattern: RegExp): boolean {
  return pattern.test(`${error.labels} ${error.message}`);
}

/** The first number after one of some words, as in "Limit: 30,000"; NaN if there is none. */
export function numberAfter({ message }: ServerError, words: string): number {
  const found = RegExp(`(?:${words})[:=]? ?(?:only |of |up to )?(\\d+(?:,\\d{3})*)`, "i").exec(message);
  return Number(found?.[1]?.replaceAll(",", ""));
}

export function isOverflow(error: ServerError): boolean {
  if (error.status === 413 || mentions(error, TOO_LARGE)) return true;
  if (error.status !== 429) return mentions(error, OVERFLOW);
  return numberAfter(error, "requested") > numberAfter(error, "limit");
}

/** Whether the same request may succeed a little later. */
export function isTransient(error: ServerError): boolean {
  if (mentions(error, SCHEMA_SLIP)) return true;
  return (error.status === 429 || error.status >= 500) && !isFinal(error) && !isOverflow(error);
}

/** Whether no form of the request would be answered, now or a little later. */
export function isFinal(error: ServerError): boolean {
  return [QUOTA, DECLINED, NO_WORKSPACE].some((words) => mentions(error, words));
}

/** Whether the model itself would not or could not take the request. An account's limits come as 402, 413 or 429. */
export function isModelsOwn(error: ServerError): boolean {
  return ![402, 413, 429].includes(error.status) && (mentions(error, DECLINED) || mentions(error, OVERFLOW));
}

/** The code for a server's error, with its words (less the key) and what to do next. */
export function explainServerError(error: ServerError, key: string | null): Refusal {
  const words = [error.status === 200 ? "" : `HTTP ${error.status}`, quoteWithoutKey(error.message, key)];
  const said = `(${words.filter(Boolean).join(": ")})`;
  if (error.status === 402 || mentions(error, QUOTA)) {
    return refuse("ERR_LLM_QUOTA", `The account's quota is used up ${said}. Add credit, or choose another model.`);
  }
  if (isOverflow(error)) {
    return refuse(
      "ERR_LLM_CONTEXT_OVERFLOW",
      `The prompt is more than this model or account takes ${said}. Name fewer files, lower PAPAYU_CONTEXT_MAX_TOTAL_CHARS, or give the server a larger context.`,
    );
  }
  if (error.status === 429) {
    return refuse("ERR_LLM_RATE_LIMIT", `The model server is limiting requests ${said}. Wait, then ask again.`);
  }
  if (mentions(error, DECLINED)) {
    return refuse("ERR_LLM_REFUSED", `The server declined the request ${said}. Reword it, or choose another model.`);
  }
  if (mentions(error, NO_WORKSPACE)) {
    const cure = "Make a key inside one of its workspaces, and enter it in Settings, or set PAPAYU_LLM_API_KEY.";
    return refuse("ERR_LLM_AUTH", `The key must be a workspace's, and this one is an organization's ${said}. ${cure}`);
  }
  if (error.status === 401 || error.status === 403 || mentions(error, BAD_KEY)) {
    const fault = key ? "refused the key" : "wants a key";
    return refuse(
      "ERR_LLM_AUTH",
      `The model server ${fault} ${said}. Enter a valid one in Settings, or set PAPAYU_LLM_API_KEY.`,
    );
  }
  if (error.status === 407) {
    return refuse("ERR_LLM_UNREACHABLE", `The proxy wants a password ${said}. Put it in the proxy's URL.`);
  }
  if (error.status > 500) {
    return refuse("ERR_LLM_UNREACHABLE", `The model server is not available ${said}. Ask again in a while.`);
  }
  const advice =
    error.status === 500 || mentions(error, SCHEMA_SLIP)
      ? "Ask again, or look at the server's log."
      : "Check the model's name, the URL, which usually ends in /v1, and PAPAYU_LLM_API: chat, anthropic or responses.";
  return refuse("ERR_LLM_BAD_RESPONSE", `The model server answered with an error ${said}. ${advice}`);
}
