import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { explainCode } from "../protocol/error-codes";
import type { Problem } from "../protocol/result";

/** Some clients read the structured content, and others only the text. */
export function answer(value: Record<string, unknown>): CallToolResult {
  return { content: [{ type: "text", text: JSON.stringify(value) }], structuredContent: value };
}

export function refusal({ code, message }: Problem, more: Record<string, unknown> = {}): CallToolResult {
  return { ...answer({ error_code: code, message, cure: explainCode(code)?.cure, ...more }), isError: true };
}
