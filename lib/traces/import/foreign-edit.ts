import path from "node:path";
import * as z from "zod";
import { entryOfText } from "../../engine/snapshot";
import { type Result, refuse, succeed } from "../../protocol/result";
import { advance, startRun } from "../../run/advance";
import type { RunStart } from "../../run/run-state";
import type { KeepText } from "../stored-input-log";
import type { Trace } from "../trace-format";
import { traceOfRun } from "../trace-of-run";

/** One edit by another agent: most send only a path, the old text and the new. */
export interface ForeignEdit {
  path: string;
  /** The whole file, as it was when the edit was tried. */
  file: string;
  before: string;
  after: string;
  /** With none, the whole file is searched. */
  anchor?: string;
  model?: string;
  session?: string;
  /** An ISO time. */
  created_at?: string;
  prompt?: string;
  reply?: string;
}

/** Below this, a Unix time is in seconds. */
const EARLIEST_MILLISECONDS = 1e11;
const LAST_YEAR = 9999;

const text = z.string({ error: ({ input }) => (input == null ? "is missing" : "must be a string") });
const name = z.union([z.string(), z.number()], "must be a string").transform((value) => String(value).slice(0, 200));
/** Prompts and replies are often logged as lists of messages. */
const anyJson = z.unknown().transform((value) => (typeof value === "string" ? value : JSON.stringify(value, null, 2)));
const NOT_A_TIME = "must be an ISO time, or a Unix time as a number";
const time = z
  .union([z.string().regex(/^\d{4}-\d\d-\d\d/, NOT_A_TIME), z.number().nonnegative(NOT_A_TIME)], NOT_A_TIME)
  .transform((value) => new Date(typeof value === "number" && value < EARLIEST_MILLISECONDS ? value * 1000 : value))
  .refine((date) => date.getUTCFullYear() <= LAST_YEAR, NOT_A_TIME)
  .transform((date) => date.toISOString());

const foreignEdit = z.object({
  path: text.min(1, "is empty"),
  file: text.refine((file) => file.isWellFormed(), "holds half a character, so it is not the file's real text"),
  before: text,
  after: text,
  anchor: text.optional(),
  model: name.optional(),
  session: name.optional(),
  created_at: time.optional(),
  prompt: anyJson.optional(),
  reply: anyJson.optional(),
});

const START: Omit<RunStart, "goal"> = {
  mode: "apply",
  opening: "reply",
  protocol: 3,
  model_repair: false,
  local_repair: false,
  fallback_to_v1: false,
  normalize_eol: false,
  force: false,
  anchor_optional: true,
  research: false,
};

/** Reads one edit. `old_string` and `new_string` stand for `before` and `after`, and null means absent. */
export function parseForeignEdit(value: unknown): Result<ForeignEdit> {
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    return refuse("ERR_BAD_INPUT", "An edit must be a JSON object with path, file, before and after.");
  }
  const given = Object.fromEntries(Object.entries(value).filter(([, field]) => field != null));
  const parsed = foreignEdit.safeParse({ before: given.old_string, after: given.new_string, ...given });
  if (parsed.success) return succeed(parsed.data);
  const faults = parsed.error.issues.map((issue) => `"${issue.path.join(".")}" ${issue.message}`);
  return refuse("ERR_BAD_INPUT", `${faults.join("; ")}.`);
}

/** Judges an edit as a dry run would, in memory, and gives its trace. `root` is the workspace's path. */
export function traceOfForeignEdit(
  edit: ForeignEdit,
  { id, source, root }: { id: string; source: string; root: string },
  keep: KeepText,
): Trace {
  const { anchor = "", before, after, prompt, reply, created_at = new Date().toISOString() } = edit;
  const file = relativePath(edit.path, root);
  const entry = entryOfText(edit.file);
  const base_sha256 = "sha256" in entry ? entry.sha256 : undefined;
  const actions = [{ kind: "EDIT_FILE", path: file, base_sha256, edits: [{ anchor, before, after }] }];

  const now = Date.parse(created_at);
  let state = advance(
    startRun({ ...START, goal: `Edit ${file}` }, now),
    { type: "reply", text: JSON.stringify({ actions }) },
    now,
  );
  if (state.waiting.for === "files") {
    const snapshots = Object.fromEntries(
      state.waiting.targets.map((target) => [target.path, { real_path: target.path, entry }]),
    );
    state = advance(state, { type: "files", snapshots }, now);
  }

  const credits = { session_id: edit.session ?? null, model: edit.model ?? null, provider: null, scripted: false };
  const trace = traceOfRun({ id, created_at, source, ...credits, config: {}, state }, keep);
  const own = { ...(prompt && { prompt: keep(prompt) }), ...(reply && { reply: keep(reply) }) };
  return { ...trace, duration_ms: null, attempts: trace.attempts.map((attempt) => ({ ...attempt, ...own })) };
}

/** Agents name files by absolute paths, often of another machine. Nothing is written there, so the root is just cut. */
function relativePath(given: string, root: string): string {
  const whole = path.posix.normalize(given.replaceAll("\\", "/"));
  const prefix = `${root.replaceAll("\\", "/")}/`;
  return whole.startsWith(prefix) ? whole.slice(prefix.length) : whole.replace(/^(?:[a-z]:\/|~?\/|\.\.\/)+/i, "");
}
