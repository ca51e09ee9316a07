import { type Result, succeed } from "../protocol/result";
import type { Settings } from "../settings/settings";
import { askModel } from "./ask-model";

const SCHEMA = {
  type: "object",
  properties: { ok: { type: "boolean" } },
  required: ["ok"],
  additionalProperties: false,
};

export interface Connection {
  duration_ms: number;
  warnings: string[];
}

/** Proves the URL, the key and the model's name by a tiny completion. A list of models can't: llama.cpp's needs no key. */
export async function testConnection(settings: Settings): Promise<Result<Connection>> {
  const started = performance.now();
  const warnings: string[] = [];
  const answer = await askModel(settings, {
    messages: [{ role: "user", content: 'Reply with this JSON and nothing else: {"ok": true}' }],
    schema: { name: "connection_test", json: SCHEMA },
    onFormatFallback: (from) => warnings.push(`The server refuses the ${from} format, so it is not sent.`),
  });
  if (!answer.ok) return answer;
  return succeed({
    duration_ms: Math.round(performance.now() - started),
    warnings: [...warnings, ...answer.value.warnings],
  });
}
