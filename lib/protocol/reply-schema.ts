import * as z from "zod";
import { type ActionKind, kindsOf } from "./action-kinds";
import type { Action, ContextRequest, Edit, ProtocolVersion, Reply } from "./reply";

/** The hashes of a file with no bytes, and of one with only a BOM. */
const EMPTY_FILE =
  /^(?:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855|f1945cd6c19e56b3c1c78943ef5ec18116907a4ca1efc40a57d48ab1db7adfc5)$/i;

const schemas = new Map<string, z.ZodType<Reply>>();

/**
 * The shape of a reply under one protocol; it feeds the parser and the JSON Schema that models are given.
 * A missing hash, no edits or an unknown `op` pass here, because the engine has a code of its own for each.
 */
export function replySchema(protocol: ProtocolVersion, anchorOptional = false): z.ZodType<Reply> {
  const key = `${protocol} ${anchorOptional}`;
  const schema =
    schemas.get(key) ??
    z.object({
      actions: z.array(actionSchema(protocol, anchorOptional)).default([]),
      summary: z.string().default(""),
      context_requests: z.array(contextRequestSchema()).optional(),
      memory_patch: z.record(z.string(), z.unknown()).optional(),
    });
  schemas.set(key, schema);
  return schema;
}

function actionSchema(protocol: ProtocolVersion, anchorOptional: boolean): z.ZodType<Action> {
  const path = z.string();
  const base_sha256 = z.string().optional();
  const edit = z.object({
    op: z.string().optional(),
    anchor: z.string().default(""),
    before: z.string(),
    after: z.string(),
    occurrence: z.int().min(1).optional(),
    replace_all: z.boolean().optional(),
  });
  const whole = z.object({ kind: z.enum(["CREATE_FILE", "UPDATE_FILE"]), path, content: z.string() });
  const bare = z.object({ kind: z.enum(["CREATE_DIR", "DELETE_DIR"]), path });
  const shapes = {
    CREATE_FILE: whole,
    UPDATE_FILE: whole,
    DELETE_FILE: z.object({ kind: z.literal("DELETE_FILE"), path, base_sha256 }),
    CREATE_DIR: bare,
    DELETE_DIR: bare,
    PATCH_FILE: z.object({ kind: z.literal("PATCH_FILE"), path, base_sha256, patch: z.string() }),
    EDIT_FILE: z
      .object({ kind: z.literal("EDIT_FILE"), path, base_sha256, edits: z.array(edit).optional() })
      .check(({ issues, value }) => void issues.push(...editIssues(value, anchorOptional))),
    MOVE_FILE: z.object({ kind: z.literal("MOVE_FILE"), path, to: path, base_sha256 }),
  } satisfies Record<ActionKind, z.ZodType<Action>>;
  const [first = whole, ...others] = new Set(kindsOf(protocol).map((kind) => shapes[kind]));
  return z.discriminatedUnion("kind", [first, ...others]);
}

/** An empty file has nothing to quote, and the action's hash shows that without the file. */
function editIssues(action: { base_sha256?: string; edits?: Edit[] }, anchorOptional: boolean): z.core.$ZodRawIssue[] {
  const isFileEmpty = EMPTY_FILE.test(action.base_sha256 ?? "");
  return (action.edits ?? []).flatMap((edit, index) => {
    const needsAnchor = !anchorOptional && !isFileEmpty && !edit.replace_all;
    const complaints = {
      anchor: needsAnchor && edit.anchor === "" && "is empty or missing",
      before: !isFileEmpty && edit.before === "" && "is empty",
      occurrence:
        edit.replace_all && edit.occurrence !== undefined && "picks one match, so it can't go with replace_all",
    };
    return Object.entries(complaints).flatMap(([field, message]): z.core.$ZodRawIssue[] =>
      message ? [{ code: "custom", message, path: ["edits", index, field], input: edit }] : [],
    );
  });
}

function contextRequestSchema(): z.ZodType<ContextRequest> {
  const count = z.int().optional();
  return z.discriminatedUnion("type", [
    z.object({ type: z.literal("read_file"), path: z.string(), start_line: count, end_line: count }),
    z.object({ type: z.literal("search"), query: z.string(), glob: z.string().optional() }),
    z.object({ type: z.literal("logs"), source: z.string().optional(), last_n: count }),
    z.object({ type: z.enum(["env", "diff", "check"]) }),
  ]);
}
