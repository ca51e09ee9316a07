import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import type { Problem } from "../protocol/result";
import { missingAdvice } from "../run/advice";

/** Clients cut or refuse results that are much longer. */
export const MAX_TEXT_CHARS = 60_000;

/** Some clients read the structured content, and others only the text. */
export function answer(value: Record<string, unknown>): CallToolResult {
  return { content: [{ type: "text", text: JSON.stringify(value) }], structuredContent: value };
}

export function refusal({ code, message }: Problem, more: Record<string, unknown> = {}): CallToolResult {
  const cure = missingAdvice({ code, message });
  return { ...answer({ error_code: code, message, ...(cure && { cure }), ...more }), isError: true };
}
