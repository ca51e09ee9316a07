import path from "node:path";
import { stringIn } from "../../traces/loose-json";
import type { Agent } from "../agent";
import type { Asked } from "../call/agent-rules";
import { withPaths } from "../call/edit-call";
import { pathFrom } from "../call/project-paths";
import { PATCH_ERRORS, patching } from "../call/tool-inputs";
import { hook } from "./hook";

const PATCH = /^\*\*\* Begin Patch\r?$[\s\S]*^\*\*\* End Patch/m;
const RUNS_APPLY_PATCH = /^\s*(?:cd\s+(?:"([^"]+)"|'([^']+)'|(\S+))\s*&&\s*)?apply_?patch\s/;

export const codex: Agent = {
  name: "codex",
  title: "Codex",
  tools: {
    apply_patch: (input) => patching(input.input ?? input.command),
    Bash: (input) => patchingByShell(input.command),
    shell: (input) => patchingByShell(input.command),
    shell_command: (input) => patchingByShell(input.command),
    exec_command: (input) => patchingByShell(input.cmd),
  },
  errors: PATCH_ERRORS,
  terms: { before: "the hunk's old text", after: "the hunk's new text" },
  hasStableIds: false,
  recognises: (opening) => /^\{.*"type":\s*"(session_meta|response_item|turn_context|event_msg)"/m.test(opening),
  places: (_root, home, env) =>
    ["sessions", "archived_sessions"].map((name) => path.join(env.CODEX_HOME || path.join(home, ".codex"), name)),
  loadReader: () => import("./read-log"),
  logsLineEndings: true,
  hook,
};

/** Codex takes a patch out of `apply_patch <<EOF`, which may follow a `cd`, and never starts a shell for it. */
function patchingByShell(command: unknown): Asked | null {
  const words = Array.isArray(command) ? command : [command];
  const script = stringIn(words.at(-1)) ?? "";
  if (words.length > 1 && /^apply_?patch$/.test(String(words[0]))) return patching(words[1]);
  const call = RUNS_APPLY_PATCH.exec(script);
  if (!call) return null;
  const folder = call[1] ?? call[2] ?? call[3] ?? null;
  const asked = patching(PATCH.exec(script)?.[0] ?? script);
  return { ...asked, actions: withPaths(asked.actions, (file) => pathFrom(folder, file)) };
}
