import { randomUUID } from "node:crypto";
import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { refuse, succeed } from "../protocol/result";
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
import { answer, clientOf, READS, refusal, reportingProgress, WRITES } from "./tool-result";

/** What the user allowed when the server was started. An agent can't overrule a refusal by itself. */
export interface ServerOptions {
  allowWrite?: boolean;
  force?: boolean;
  strict?: boolean;
}

const MAX_OPEN_PREVIEWS = 20;
const NO_ACTIONS = refuse("ERR_BAD_INPUT", "Give path, base_sha256 and edits; or actions.");
const NO_PREVIEW = refuse("ERR_PREVIEW_STALE", "No such preview is open: each works once. Call preview_edits again.");
const NOT_OURS = refuse("ERR_NOTHING_TO_UNDO", "That change was not made through MCP, so only the user can undo it.");

// Loose, so that the reply parser sees a key that would change the meaning, and refuses it.
const edit = z.looseObject({
  anchor: z.string().nullish().describe("A unique line next to the change. Without one, the whole file is searched."),
  before: z.string().describe("The text to replace, exactly as the file has it, long enough to be unique."),
  after: z.string().describe("The text that takes its place."),
  occurrence: z.int().nullish().describe("Which match, from 1. Leave it out unless the text really repeats."),
  replace_all: z.boolean().nullish().describe("Replace every match in the file. It needs no anchor."),
});

const previewInput = z.object({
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

/**
 * Without `allowWrite`, the tools that write do not exist.
 * @param calls Those since the last preview, which go into the next one's trace.
 */
export function addEditTools(server: McpServer, host: Host, options: ServerOptions, calls: RunEvent[]): void {
  const { workspace } = host;
  const sessionId = randomUUID();
  /** The previews that can still be applied, oldest first. */
  const previews = new Map<string, Run>();
  const applied = new Set<string>();

  server.registerTool(
    "preview_edits",
    {
      description:
        "Works out a change without writing it, and gives its diff and a preview_id. A change that breaks a file's syntax is refused, and other damage, such as an undefined name, is listed: mend it and preview again. A miss gives each failure's code, cause, the file's real lines (excerpt) and often a verified fix: send fix.edit in place of the edit that failed. Where fix.safe is false, first make sure that it is what you meant.",
      inputSchema: previewInput,
      annotations: READS,
    },
    async ({ path, base_sha256, edits, actions = [], goal }) => {
      const all = path !== undefined || edits ? [{ kind: "EDIT_FILE", path, base_sha256, edits }, ...actions] : actions;
      if (all.length === 0) return refusal(NO_ACTIONS);
      const { run } = await runReadyReply(host, succeed(JSON.stringify({ actions: all }, null, 2)), {
        source: "mcp",
        goal: goal ?? `Edit ${[...new Set(all.map((action) => action.path))].join(", ")}`,
        model: clientOf(server),
        sessionId,
        protocol: 3,
        anchorOptional: true,
        force: options.force,
        strict: options.strict,
        earlierEvents: calls.splice(0),
      });
      if (outcomeOf(run.state) !== "previewed") return resultOf(run);
      previews.set(run.id, run);
      for (const id of [...previews.keys()].slice(0, -MAX_OPEN_PREVIEWS)) previews.delete(id);
      return resultOf(run, { preview_id: run.id });
    },
  );
  if (!options.allowWrite) return;

  server.registerTool(
    "apply_edits",
    {
      description:
        "Writes a preview, all or nothing, if its files are unchanged. If the workspace's check then fails, it is rolled back.",
      inputSchema: { preview_id: z.string().describe("From preview_edits.") },
      annotations: WRITES,
    },
    async ({ preview_id }, request) => {
      const previewed = previews.get(preview_id);
      if (!previewed) return refusal(NO_PREVIEW);
      previews.delete(preview_id);
      const check = chosenCheck(workspace, host.settings);
      const writing = driveRun(host, previewed, { type: "accept" }, { check, signal: request.signal });
      const { run } = await reportingProgress(request, writing);
      if (outcomeOf(run.state) === "applied") applied.add(run.id);
      return resultOf(run);
    },
  );
  server.registerTool(
    "undo",
    {
      description: "Takes back the latest change that apply_edits wrote.",
      inputSchema: { trace_id: z.string().optional().describe("The change to take back; it must be the latest.") },
      annotations: WRITES,
    },
    async ({ trace_id = readHistory(workspace).applied.at(-1) }, request) => {
      // An agent may take back what came through MCP, but not what the user applied.
      if (trace_id !== undefined && !applied.has(trace_id)) {
        const stored = readTrace(workspace, trace_id);
        if (!stored.ok || stored.value.trace.source !== "mcp") return refusal(NOT_OURS);
      }
      const undone = await reportingProgress(request, stepHistory(workspace, "undo", trace_id));
      if (!undone.ok) return refusal(undone);
      const { id, files, kept } = undone.value;
      return answer({ trace_id: id, files, ...(kept.length > 0 && { kept }) });
    },
  );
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
