import path from "node:path";
import { numberIn } from "../../traces/loose-json";
import type { Agent } from "../agent";
import { editOf, replacing, writing } from "../call/tool-inputs";
import { hook } from "./hook";

export const geminiCli: Agent = {
  name: "gemini-cli",
  title: "Gemini CLI",
  tools: {
    replace: (input) => {
      const isAll = input.allow_multiple === true || (numberIn(input.expected_replacements) ?? 1) > 1;
      return replacing(input.file_path, [editOf(input.old_string, input.new_string, isAll)]);
    },
    write_file: (input) => writing(input.file_path, input.content),
  },
  errors: [
    ["not_found", /Could not find (an exact match|the string)|\b0 occurrences found/i],
    ["repeated", /occurrences? but found \d+/i],
    ["no_change", /No changes to apply/i],
    ["malformed", /^params.* must /],
    ["no_file", /File not found|No such file/i],
    ["exists", /already exists/i],
  ],
  terms: { before: "`old_string`", after: "`new_string`" },
  hasStableIds: false,
  recognises: (opening) => /^\{[^{]*"projectHash":/m.test(opening),
  places: (_root, home, env) => [path.join(env.GEMINI_CLI_HOME || home, ".gemini", "tmp")],
  loadReader: () => import("./read-log"),
  hook,
};
