import path from "node:path";
import type { Agent } from "../agent";
import type { ToolParser } from "../call/agent-rules";
import { UNIQUE_ID_CHARS } from "../call/call-id";
import { replaceExactly } from "../call/replay-actions";
import { editOf, PATCH_ERRORS, patching, replacing, writing } from "../call/tool-inputs";

const edit: ToolParser = (input) => replacing(input.path, [editOf(input.old_str, input.new_str ?? "", false)]);
const create: ToolParser = (input) => writing(input.path, input.file_text);

export const copilotCli: Agent = {
  name: "copilot-cli",
  title: "Copilot CLI",
  tools: { edit, create, str_replace: edit, apply_patch: (input) => patching(input.input ?? input.patch) },
  errors: [
    ["not_found", /No match found/i],
    ["repeated", /Multiple matches|not unique/i],
    ["no_change", /No changes/i],
    ...PATCH_ERRORS,
    ["no_file", /does not exist/i],
  ],
  terms: { before: "`old_str`", after: "`new_str`" },
  replace: replaceExactly,
  hasStableId: (id) => id.length >= UNIQUE_ID_CHARS,
  recognises: (opening) => /^\{.*"type":\s*"(session\.start|assistant\.message|tool\.execution_start)"/m.test(opening),
  places: (_root, home, env) => [path.join(env.COPILOT_HOME || path.join(home, ".copilot"), "session-state")],
  loadReader: () => import("./read-log"),
};
