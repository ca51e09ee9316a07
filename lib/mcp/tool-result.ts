import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { RequestHandlerExtra } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { CallToolResult, ServerNotification, ServerRequest } from "@modelcontextprotocol/sdk/types.js";
import { missingAdvice } from "../protocol/error-codes";
import type { Problem } from "../protocol/result";
import { clip } from "../run/prompts/history-text";

/** Claude Code moves a result of over 50,000 characters to a file, and cuts an error near 11,000. */
export const MAX_RESULT_CHARS = 48_000;
const MAX_ERROR_CHARS = 10_000;
const PROGRESS_EVERY_MS = 1000;

export const READS = { readOnlyHint: true, openWorldHint: false };
export const WRITES = { readOnlyHint: false, destructiveHint: true, openWorldHint: false };

/** How much of each text and of each list is kept, from the most generous to the least. */
const CUTS = [
  ...[40_000, 20_000, 10_000, 4000, 2000].map((chars) => ({ chars, items: Number.POSITIVE_INFINITY })),
  ...[100, 20, 5, 2].map((items) => ({ chars: 1000, items })),
  { chars: 300, items: 1 },
];

type Cut = (typeof CUTS)[number];

export function clientOf({ server }: McpServer): string {
  return server.getClientVersion()?.name.slice(0, 200) ?? "mcp";
}

/** Clients give up on a call that is silent for a minute, which would cancel a long check and roll its change back. */
export async function reportingProgress<Value>(
  { _meta, sendNotification }: RequestHandlerExtra<ServerRequest, ServerNotification>,
  work: Promise<Value>,
): Promise<Value> {
  const progressToken = _meta?.progressToken;
  if (progressToken === undefined) return work;
  let progress = 0;
  const timer = setInterval(() => {
    progress += 1;
    const params = { progressToken, progress, message: `Still at work after ${progress} s.` };
    // A client that has gone cancels the work through its signal.
    sendNotification({ method: "notifications/progress", params }).catch(() => {});
  }, PROGRESS_EVERY_MS);
  return work.finally(() => clearInterval(timer));
}

export function answer(value: Record<string, unknown>): CallToolResult {
  return resultWithin(value, MAX_RESULT_CHARS);
}

export function refusal({ code, message }: Problem, more: Record<string, unknown> = {}): CallToolResult {
  const cure = missingAdvice({ code, message });
  return {
    ...resultWithin({ error_code: code, message, ...(cure && { cure }), ...more }, MAX_ERROR_CHARS),
    isError: true,
  };
}

/** A result that is too long stays whole JSON, and says that it was cut. A client would cut it anywhere. */
function resultWithin(whole: Record<string, unknown>, limit: number): CallToolResult {
  let value = whole;
  for (const cut of CUTS) {
    if (JSON.stringify(value).length <= limit) break;
    value = { ...cutFields(whole, cut), truncated: true };
  }
  // Some clients read the structured content, and others only the text.
  return { content: [{ type: "text", text: JSON.stringify(value) }], structuredContent: value };
}

function cutFields(fields: object, cut: Cut): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(fields).flatMap(([key, field]): [string, unknown][] => {
      // Half of a fix would be sent back as if it were whole.
      if (key === "edit") return JSON.stringify(field ?? null).length <= 2 * cut.chars ? [[key, field]] : [];
      // A check says at its end why it failed.
      if (key === "output" && typeof field === "string" && field.length > cut.chars) {
        return [[key, `[…]${field.slice(-cut.chars).toWellFormed()}`]];
      }
      const omitted = Array.isArray(field) ? field.length - cut.items : 0;
      const kept: [string, unknown] = [key, cutValue(field, cut)];
      return omitted > 0 ? [kept, [`${key}_omitted`, omitted]] : [kept];
    }),
  );
}

function cutValue(value: unknown, cut: Cut): unknown {
  if (typeof value === "string") return clip(value, cut.chars);
  if (Array.isArray(value)) return value.slice(0, cut.items).map((item) => cutValue(item, cut));
  return typeof value === "object" && value !== null ? cutFields(value, cut) : value;
}
