import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { succeed } from "../protocol/result";
import { gateOfRun } from "../run/context/run-gate";
import { finalDamage, finalFiles } from "../run/preview";
import { outcomeOf, type RunEvent } from "../run/run-state";
import { driveRun } from "../runner/drive-run";
import type { Host } from "../runner/host";
import { runReadyReply } from "../runner/ready-reply";
import { stepHistory } from "../runner/undo-run";
import { readTrace } from "../traces/read-trace";
import type { Run } from "../traces/trace-of-run";
import { chosenCheck } from "../workspace/check/check-choice";
import { readHistory } from "../workspace/transaction/undo";
import { answer, refusal } from "./tool-result";

/** What the user allowed when the server was started. An agent can't overrule a refusal by itself. */
export interface ServerOptions {
  allowWrite?: boolean;
  force?: boolean;
  strict?: boolean;
}

/** One client's connection. */
export interface Connection extends Host, ServerOptions {
  id: string;
  /** The previews that can still be applied, oldest first. */
  previews: Map<string, Run>;
  applied: Set<string>;
  /** The calls since the last preview, which go into the next one's trace. */
  calls: RunEvent[];
}

const MAX_OPEN_PREVIEWS = 20;

// Loose, so that the reply parser sees a key that would change the meaning, and refuses it.
const edit = z.looseObject({
  anchor: z.string().nullish().describe("A unique line next to the change. Without one, the whole file is searched."),
  before: z.string().describe("The text to replace, exactly as the file has it, long enough to be unique."),
  after: z.string().describe("The text that takes its place."),
  occurrence: z.int().nullish().describe("Which match, from 1. Leave it out unless the text really repeats."),
  replace_all: z.boolean().nullish().describe("Replace every match in the file. It needs no anchor."),
});

export const previewInput = z.object({
  path: z.string().optional().describe("The file to edit, relative to the workspace."),
  base_sha256: z.string().optional().describe("The sha256 that read_file gave for it."),
  edits: z.array(edit).optional().describe("They run in order."),
  actions: z
    .array(z.looseObject({ kind: z.string(), path: z.string() }))
    .optional()
    .describe(
      "For several files at once, in place of path, base_sha256 and edits. Kinds: EDIT_FILE {path, base_sha256, edits}, PATCH_FILE {path, base_sha256, patch}, CREATE_FILE {path, content}, MOVE_FILE {path, to}, DELETE_FILE, CREATE_DIR and DELETE_DIR {path}.",
    ),
  goal: z.string().max(2000).optional().describe("What the change is for, for its trace."),
});

export const applyInput = z.object({ preview_id: z.string().describe("From preview_edits.") });

export const undoInput = z.object({
  trace_id: z.string().optional().describe("The change to take back; it must be the latest."),
});

export async function previewEdits(
  connection: Connection,
  client: string,
  { path, base_sha256, edits, actions = [], goal }: z.infer<typeof previewInput>,
): Promise<CallToolResult> {
  const all = path !== undefined || edits ? [{ kind: "EDIT_FILE", path, base_sha256, edits }, ...actions] : actions;
  if (all.length === 0)
    return refusal({ code: "ERR_BAD_INPUT", message: "Give path, base_sha256 and edits; or actions." });
  const { run } = await runReadyReply(connection, succeed(JSON.stringify({ actions: all }, null, 2)), {
    source: "mcp",
    goal: goal ?? `Edit ${[...new Set(all.map((action) => action.path))].join(", ")}`,
    model: client,
    sessionId: connection.id,
    protocol: 3,
    anchorOptional: true,
    force: connection.force,
    strict: connection.strict,
    earlierEvents: connection.calls.splice(0),
  });
  if (outcomeOf(run.state) !== "previewed") return resultOf(run);

  const { previews } = connection;
  previews.set(run.id, run);
  for (const id of [...previews.keys()].slice(0, -MAX_OPEN_PREVIEWS)) previews.delete(id);
  return resultOf(run, { preview_id: run.id });
}

export async function applyEdits(
  connection: Connection,
  { preview_id }: z.infer<typeof applyInput>,
  signal: AbortSignal,
): Promise<CallToolResult> {
  const previewed = connection.previews.get(preview_id);
  if (!previewed) {
    return refusal({
      code: "ERR_PREVIEW_STALE",
      message: "No such preview is open: each works once. Call preview_edits again.",
    });
  }
  connection.previews.delete(preview_id);
  const check = chosenCheck(connection.workspace, connection.settings);
  const { run } = await driveRun(connection, previewed, { type: "accept" }, { check, signal });
  if (outcomeOf(run.state) === "applied") connection.applied.add(run.id);
  return resultOf(run);
}

/** An agent may take back what came through MCP, but not what the user applied. */
export async function undoEdits(
  connection: Connection,
  { trace_id }: z.infer<typeof undoInput>,
): Promise<CallToolResult> {
  const { workspace } = connection;
  const id = trace_id ?? readHistory(workspace).applied.at(-1);
  if (id !== undefined && !connection.applied.has(id)) {
    const stored = readTrace(workspace, id);
    if (!stored.ok || stored.value.trace.source !== "mcp") {
      return refusal({
        code: "ERR_NOTHING_TO_UNDO",
        message: "That change was not made through MCP, so only the user can undo it.",
      });
    }
  }
  const undone = await stepHistory(workspace, "undo", id);
  if (!undone.ok) return refusal(undone);
  const { files, kept } = undone.value;
  return answer({ trace_id: undone.value.id, files, ...(kept.length > 0 && { kept }) });
}

function resultOf({ id, state }: Run, more: Record<string, unknown> = {}): CallToolResult {
  const check = state.check && { command: state.check.command, passed: state.check.passed, output: state.check.output };
  const { kept } = state;
  const common = { trace_id: id, outcome: outcomeOf(state), ...(check && { check }), ...(kept.length > 0 && { kept }) };
  // The agent is a model too, and diffs and diagnoses quote its files.
  const gate = gateOfRun(state);
  const damage = gate.json(finalDamage(state));
  const files = gate.json(finalFiles(state));
  if (!state.error) return answer({ ...more, ...common, ...(damage.length > 0 && { damage }), files });
  const { code, message } = state.error;
  const failures = state.attempts.at(-1)?.failures ?? [];
  const gated = gate.json(failures);
  const ending = gated[failures.findIndex((failure) => message.includes(failure.message))];
  return refusal({ code, message: ending?.message ?? gate.text(message) }, { ...common, failures: gated });
}
