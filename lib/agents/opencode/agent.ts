import fs from "node:fs";
import path from "node:path";
import type { Agent } from "../agent";
import { replaceExactly, replaceLines } from "../call/replay-actions";
import { editOf, PATCH_ERRORS, patching, replacing, writing } from "../call/tool-inputs";

export const opencode: Agent = {
  name: "opencode",
  title: "opencode",
  tools: {
    edit: (input) => replacing(input.filePath, [editOf(input.oldString, input.newString, input.replaceAll)]),
    write: (input) => writing(input.filePath, input.content),
    apply_patch: (input) => patching(input.patchText),
    patch: (input) => patching(input.patchText),
  },
  errors: [
    ["not_found", /Could not find oldString|oldString not found/i],
    ["repeated", /multiple (matches|times)/i],
    ["stale", /modified since/i],
    ["not_read", /must read (the )?file/i],
    ["no_change", /No changes to apply|must be different/i],
    ...PATCH_ERRORS,
    ["no_file", /File (.* )?not found/i],
  ],
  terms: { before: "`oldString`", after: "`newString`" },
  replace: (text, edit) => replaceExactly(text, edit) ?? replaceLines(text, edit, false),
  hasStableIds: "if_long",
  recognises: (opening) =>
    opening.startsWith("SQLite format 3\0") ||
    /^\s*\{\s*"info":\s*\{[\s\S]{0,2000}?"(projectID|id":\s*"ses_)/.test(opening),
  places: (_root, home, env) => {
    const folder = path.join(env.XDG_DATA_HOME || path.join(home, ".local", "share"), "opencode");
    const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
    return names.filter((name) => /^opencode.*\.db$/.test(name)).map((name) => path.join(folder, name));
  },
  loadReader: () => import("./read-log"),
};
