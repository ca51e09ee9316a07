import path from "node:path";
import type { Agent } from "../agent";
import { replaceLines } from "../call/replay-actions";

export const aider: Agent = {
  name: "aider",
  title: "aider",
  // Its edits stand in the reply's prose.
  tools: {},
  errors: [
    ["not_found", /SearchReplaceNoExactMatch|UnifiedDiffNoMatch/],
    ["repeated", /UnifiedDiffNotUnique/],
    ["malformed", /did not conform/],
    ["discarded", /^Skipping edits to /],
  ],
  terms: { before: "the SEARCH text", after: "the REPLACE text" },
  replace: (text, edit) =>
    edit.before === "" ? { text: text + edit.after, guesses: [] } : replaceLines(text, edit, true),
  hasStableIds: false,
  recognises: (opening) => !opening.trimStart().startsWith("{") && /^# aider chat started at \d/m.test(opening),
  places: (root, _home, env) => [path.resolve(root, env.AIDER_CHAT_HISTORY_FILE || ".aider.chat.history.md")],
  loadReader: () => import("./read-log"),
  hidesReads: true,
};
