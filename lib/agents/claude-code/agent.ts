import path from "node:path";
import { listIn, objectIn } from "../../traces/loose-json";
import type { Agent } from "../agent";
import { replaceExactly } from "../call/replay-actions";
import { editOf, replacing, writing } from "../call/tool-inputs";
import { hook } from "./hook";

export const claudeCode: Agent = {
  name: "claude-code",
  title: "Claude Code",
  tools: {
    Edit: (input) => replacing(input.file_path, [editOf(input.old_string, input.new_string, input.replace_all)]),
    MultiEdit: (input) =>
      replacing(
        input.file_path,
        listIn(input.edits)
          .map(objectIn)
          .map((edit) => editOf(edit?.old_string, edit?.new_string, edit?.replace_all)),
      ),
    Write: (input) => writing(input.file_path, input.content),
  },
  errors: [
    ["not_found", /String to replace not found/i],
    ["repeated", /Found \d+ matches/i],
    ["stale", /modified since|unexpectedly modified/i],
    ["no_file", /File does not exist|No such file/i],
    ["exists", /already exists/i],
  ],
  replace(text, edit) {
    // It takes the line break along with a text that it deletes.
    const line = `${edit.before}\n`;
    const takesBreak = edit.after === "" && /[^\n]$/.test(edit.before) && text.includes(line);
    return replaceExactly(text, takesBreak ? { ...edit, before: line } : edit);
  },
  hasStableId: () => true,
  recognises: (opening) =>
    /^\{/m.test(opening) &&
    (/"(parentUuid|leafUuid)":|"type":\s*"(queue-operation|file-history-snapshot)"/.test(opening) ||
      (/"sessionId":/.test(opening) && /"type":\s*"(user|assistant)"/.test(opening))),
  places: (_root, home, env) => [path.join(env.CLAUDE_CONFIG_DIR || path.join(home, ".claude"), "projects")],
  loadReader: () => import("./read-log"),
  hook,
};
