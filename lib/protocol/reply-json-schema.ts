import * as z from "zod";
import { projectMemorySchema } from "./project-memory";
import type { ProtocolVersion } from "./reply";
import { replySchema } from "./reply-schema";

type Schema = z.core.JSONSchema.JSONSchema;

/** The parser can do without these, but a model is not offered `null`: some servers allow only 16 unions. */
const NEVER_NULL = new Set([
  "actions",
  "summary",
  "context_requests",
  "base_sha256",
  "edits",
  "op",
  "source",
  "replace_all",
]);

/**
 * The reply's JSON Schema for a server's strict mode: every property required, optional ones nullable, and no
 * length, range or count keyword, since servers refuse those or silently stop enforcing the schema.
 */
export function replyJsonSchema(protocol: ProtocolVersion): Record<string, unknown> {
  // `toStrict` allows null in each optional field, so the fields must not do so themselves.
  const keys = Object.entries(projectMemorySchema.shape).map(([key, own]) => [key, own.unwrap().unwrap().optional()]);
  const project = z.object(Object.fromEntries(keys));
  // Where the parser takes anything, a model is told exactly what is of use.
  const narrowed = new Map<string, Schema>([
    ["op", { type: "string", enum: ["replace"] }],
    ["memory_patch", z.toJSONSchema(z.object({ project }))],
  ]);
  return toStrict(z.toJSONSchema(replySchema(protocol)), narrowed);
}

function toStrict(schema: Schema, narrowed: Map<string, Schema>): Schema {
  const branches = schema.oneOf ?? schema.anyOf;
  if (branches) return { anyOf: branches.map((branch) => toStrict(branch as Schema, narrowed)) };
  if (schema.type === "array") return { type: "array", items: toStrict(schema.items as Schema, narrowed) };
  if (schema.type !== "object") {
    const values = schema.const === undefined ? schema.enum : [schema.const];
    return values ? { type: schema.type, enum: values } : { type: schema.type };
  }
  // A required hash would have to be made up for a file that is moved or deleted unseen.
  const { base_sha256, ...unhashed } = schema.properties ?? {};
  const offered = "edits" in unhashed || "patch" in unhashed ? schema.properties : unhashed;
  const fields = Object.entries(offered ?? {}).map(([name, field]): [string, Schema] => {
    const strict = toStrict(narrowed.get(name) ?? (field as Schema), narrowed);
    const isNullable = !schema.required?.includes(name) && !NEVER_NULL.has(name);
    return [name, isNullable ? { anyOf: [strict, { type: "null" }] } : strict];
  });
  const required = fields.map(([name]) => name);
  return { type: "object", properties: Object.fromEntries(fields), required, additionalProperties: false };
}
