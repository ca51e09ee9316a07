// In a golden, each state of a file stands once, as a list of lines, and the inputs refer to it by name.
import { type Result, refuse, succeed } from "../protocol/result";
import type { InputLog } from "../run/input-log-schema";
import { type JsonObject, objectIn } from "../traces/loose-json";

const MAX_INPUTS = 1000;
const MAX_DEPTH = 12;
/** Room for the listings of several of the largest folders that can be deleted. */
const MAX_VALUES = 200_000;
/** A made-up golden could refer to one large file over and over. */
const MAX_TEXT_CHARS = 256 * 1024 * 1024;

/** Lines are split at LF alone, so a CR stays at the end of its own. Null for what is neither a text nor lines. */
export function textOfLines(lines: unknown): string | null {
  if (typeof lines === "string") return lines;
  return Array.isArray(lines) && lines.every((line) => typeof line === "string") ? lines.join("\n") : null;
}

/** A log as a golden holds it. A file's first state has its path for a name, and the next "path (2)". */
export function packLog({ inputs, ...head }: InputLog): JsonObject {
  const files = new Map<string, string>();

  function nameOf(path: string, text: string): string {
    let name = path;
    for (let state = 2; (files.get(name) ?? text) !== text; state += 1) name = `${path} (${state})`;
    files.set(name, text);
    return name;
  }

  function pack(value: unknown, enclosingPath: string | null): unknown {
    if (Array.isArray(value)) return value.map((item) => pack(item, enclosingPath));
    const fields = objectIn(value);
    if (!fields) return value;
    const ownPath = fields.real_path ?? fields.path;
    const path = typeof ownPath === "string" ? ownPath : enclosingPath;
    return Object.fromEntries(
      Object.entries(fields).map(([key, field]) => {
        if (key !== "text" || typeof field !== "string") return [key, pack(field, path)];
        return [key, path === null ? field.split("\n") : { file: nameOf(path, field) }];
      }),
    );
  }

  const packed = pack(inputs, null);
  const lines = [...files].map(([name, text]) => [name, text.split("\n")]);
  return { ...head, files: Object.fromEntries(lines), inputs: packed };
}

/** The inputs of a golden's `replay` with their texts whole again. Their shape is still to be checked. */
export function unpackInputs(replay: JsonObject): Result<unknown> {
  if (Array.isArray(replay.inputs) && replay.inputs.length > MAX_INPUTS) {
    return refuse("ERR_UNREADABLE", `The golden has over ${MAX_INPUTS} inputs.`);
  }
  const files = new Map(
    Object.entries(objectIn(replay.files) ?? {}).map(([name, lines]) => [name, textOfLines(lines)]),
  );
  let complaint: string | null = null;
  let values = 0;
  let characters = 0;

  function textOf(packed: unknown): string | null {
    const name = objectIn(packed)?.file;
    if (typeof name !== "string") return textOfLines(packed);
    const text = files.get(name) ?? null;
    if (text === null) complaint ??= `An input needs the file "${name}", and replay.files has no lines by that name.`;
    characters += text?.length ?? 0;
    return text;
  }

  function unpack(value: unknown, depth: number): unknown {
    values += 1;
    if (values > MAX_VALUES || depth > MAX_DEPTH || characters > MAX_TEXT_CHARS) {
      complaint ??= "The golden's inputs are too large, or nested too deeply, to be a run's.";
    }
    if (complaint !== null || typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => unpack(item, depth + 1));
    const fields: JsonObject = { ...value };
    for (const key of Object.keys(fields)) {
      fields[key] = (key === "text" ? textOf(fields[key]) : null) ?? unpack(fields[key], depth + 1);
    }
    return fields;
  }

  const inputs = unpack(replay.inputs, 0);
  return complaint === null ? succeed(inputs) : refuse("ERR_UNREADABLE", complaint);
}
