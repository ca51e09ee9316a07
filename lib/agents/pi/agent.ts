import path from "node:path";
import { objectsIn } from "../../traces/loose-json";
import type { Agent } from "../agent";
import { editOf, replacing, writing } from "../call/tool-inputs";

export const pi: Agent = {
  name: "pi",
  title: "pi",
  tools: {
    edit: (input) => {
      // Older versions take one edit, with no list.
      const edits = Array.isArray(input.edits) ? objectsIn(input.edits) : [input];
      const replacements = edits.map(({ oldText, newText }) => editOf(oldText, newText, false));
      return replacing(input.path, replacements);
    },
    write: (input) => writing(input.path, input.content),
  },
  errors: [
    ["not_found", /Could not find (the exact text|edits\[)/],
    ["repeated", /Found \d+ occurrences/],
    ["no_change", /No changes made/],
    ["no_file", /File not found|ENOENT/],
    ["malformed", /Validation failed|overlap/],
  ],
  terms: { before: "`oldText`", after: "`newText`" },
  hasStableIds: "if_long",
  recognises: (opening) => /^\{(?=.*"type":\s*"session")(?=.*"cwd":)/m.test(opening),
  places: (_root, home, env) => [path.join(env.PI_CODING_AGENT_DIR || path.join(home, ".pi", "agent"), "sessions")],
  loadReader: () => import("./read-log"),
};
