import { parseReply } from "../protocol/parse-reply";
import { replyJsonSchema } from "../protocol/reply-json-schema";
import { type Result, succeed } from "../protocol/result";
import type { Settings } from "../settings/settings";
import { askModel } from "./ask-model";

const REQUEST =
  'This tests the connection. Reply in JSON, with no actions: {"actions": [], "summary": "NO_CHANGES: connected"}';

export interface Connection {
  duration_ms: number;
  warnings: string[];
}

/** Proves the URL, the key, the model's name and the schema that sessions send, by one small completion. */
export async function testConnection(settings: Settings, signal?: AbortSignal): Promise<Result<Connection>> {
  const started = performance.now();
  const protocol = settings.protocol_version ?? settings.protocol_default;
  const warnings: string[] = [];
  const answer = await askModel(settings, {
    messages: [{ role: "user", content: REQUEST }],
    schema: { name: `edit_reply_v${protocol}`, json: replyJsonSchema(protocol) },
    signal,
    onFormatFallback: (from) => warnings.push(`The server refuses the ${from} format, so it is not sent.`),
  });
  if (!answer.ok) return answer;
  const reply = parseReply(answer.value.text, protocol);
  if (!reply.ok) warnings.push(`But its reply is not one that a session could use (${reply.code}).`);
  return succeed({
    duration_ms: Math.round(performance.now() - started),
    warnings: [...warnings, ...answer.value.warnings],
  });
}
