import path from "node:path";
import { linesOf } from "../../engine/text/lines";
import type { Edit } from "../../protocol/reply";
import { type JsonObject, objectsIn, stringIn, textIn } from "../../traces/loose-json";
import type { Agent } from "../agent";
import { replaceExactly } from "../call/replay-actions";
import { editOf, replacing, writing } from "../call/tool-inputs";
import { hook } from "./hook";

const editIn = (input: JsonObject): Edit | null => editOf(input.old_string, input.new_string, input.replace_all);

export const claudeCode: Agent = {
  name: "claude-code",
  title: "Claude Code",
  tools: {
    Edit: (input) => replacing(input.file_path, [editIn(input)]),
    MultiEdit: (input) => replacing(input.file_path, objectsIn(input.edits).map(editIn)),
    Write: (input) => writing(input.file_path, input.content),
    // The call names a cell, and not its old text. So it is shown as a hunk that only has the cell's new lines.
    NotebookEdit: ({ notebook_path, cell_id, cell_number, edit_mode = "replace", new_source }) => {
      const path = textIn(notebook_path);
      const lines = linesOf(stringIn(new_source) ?? "").map((line) => `+${line}\n`);
      const patch = `@@ ${edit_mode} cell ${cell_id ?? cell_number ?? 0}\n${lines.join("")}`;
      return path === null ? writing(path, null) : { actions: [{ kind: "PATCH_FILE", path, patch }] };
    },
  },
  errors: [
    ["not_found", /String to replace not found/i],
    ["repeated", /Found \d+ matches/i],
    ["stale", /modified since|unexpectedly modified/i],
    ["not_read", /has not been read yet/i],
    ["no_change", /No changes to make/i],
    ["malformed", /InputValidationError/],
    ["no_file", /File does not exist|No such file/i],
    ["exists", /already exists/i],
  ],
  terms: { before: "`old_string`", after: "`new_string`" },
  replace(text, edit) {
    // It takes the line break along with a text that it deletes.
    const line = `${edit.before}\n`;
    const takesBreak = edit.after === "" && /[^\n]$/.test(edit.before) && text.includes(line);
    return replaceExactly(text, takesBreak ? { ...edit, before: line } : edit);
  },
  hasStableIds: true,
  // Qwen Code's rows are much the same, but their messages have `parts`.
  recognises: (opening) =>
    /^\{/m.test(opening) &&
    !/"message":\s*\{\s*"role":\s*"\w+",\s*"parts":/.test(opening) &&
    (/"(parentUuid|leafUuid|parent_tool_use_id|claude_code_version)":/.test(opening) ||
      /"type":\s*"(queue-operation|file-history-snapshot)"/.test(opening) ||
      (/"sessionId":/.test(opening) && /"type":\s*"(user|assistant)"/.test(opening))),
  places: (_root, home, env) => [path.join(env.CLAUDE_CONFIG_DIR || path.join(home, ".claude"), "projects")],
  loadReader: () => import("./read-log"),
  hook,
};
