import path from "node:path";
import type { Agent } from "../agent";
import { editOf, PATCH_ERRORS, patching, replacing, writing } from "../call/tool-inputs";

const edit: Agent["tools"][string] = (input) =>
  replacing(input.path, [editOf(input.old_str, input.new_str ?? "", false)]);

export const copilotCli: Agent = {
  name: "copilot-cli",
  title: "Copilot CLI",
  tools: {
    edit,
    str_replace: edit,
    create: (input) => writing(input.path, input.file_text),
    apply_patch: (input) => patching(input.input ?? input.patch),
  },
  errors: [
    ["not_found", /No match found/i],
    ["repeated", /Multiple matches|not unique/i],
    ["no_change", /No changes/i],
    ...PATCH_ERRORS,
    ["no_file", /does not exist/i],
  ],
  terms: { before: "`old_str`", after: "`new_str`" },
  hasStableIds: "if_long",
  recognises: (opening) => /^\{.*"type":\s*"(session\.start|assistant\.message|tool\.execution_start)"/m.test(opening),
  places: (_root, home, env) => [path.join(env.COPILOT_HOME || path.join(home, ".copilot"), "session-state")],
  loadReader: () => import("./read-log"),
};
