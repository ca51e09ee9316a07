import fs from "node:fs";
import { askAgent, type UserCommand } from "../goldens/replay/command-agent";
import type { Host } from "../runner/host";
import { type ReplySource, replyInput } from "../runner/reply-source";
import { withholdSecrets } from "../secrets/gate";
import { userEnvironment } from "../workspace/check/user-environment";

/** It is given what `golden test --agent` gives, and also the prompt, which says what to repair. */
export function commandSource(command: string, host: Host, cwd: string): ReplySource {
  return {
    credits: { model: null, provider: "command", scripted: false },
    async reply({ state, prompt, signal }) {
      const files = Object.fromEntries(
        state.context.files.map(({ path, text, secrets }) => [path, secrets ? text : withholdSecrets(text, { path })]),
      );
      const task = { goal: state.start.goal, files, protocol: state.protocol, messages: prompt.messages };
      const reply = await askAgent(commandOf(command, host, cwd, signal), task);
      if (signal?.aborted) return { type: "discard" };
      return reply.ok ? replyInput(state, reply.value) : { type: "no_reply", code: reply.code, message: reply.message };
    },
  };
}

/** Where the project has moved since, and `cwd` with it, the command runs at its root. */
export function commandOf(
  command: string,
  { workspace, settings }: Host,
  cwd: string,
  signal?: AbortSignal,
): UserCommand {
  const folder = fs.existsSync(cwd) ? cwd : workspace.root;
  return { command, cwd: folder, env: userEnvironment(), timeoutSec: settings.check_timeout_sec, signal };
}
