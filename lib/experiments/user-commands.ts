// The two commands that a user can bring to an experiment: an agent that writes replies, and a judge of changes.
import { askAgent, runWithJson, type UserCommand } from "../goldens/replay/command-agent";
import { shorten } from "../protocol/unicode";
import { type ReplySource, replyInput } from "../runner/reply-source";
import type { Settings } from "../settings/settings";
import { userEnvironment } from "../workspace/check/user-environment";
import type { Score } from "./experiment";

/** With these, a shell says that it could not run the command at all. */
const NOT_RUN = [126, 127];
const MAX_SAID_CHARS = 300;

/** Each file by its path; null where there is none. */
type Texts = Record<string, string | null>;

/** It is given what `golden test --agent` gives, and also the prompt, which says what to repair. */
export function commandSource(command: string, settings: Settings, cwd: string): ReplySource {
  return {
    credits: { model: null, provider: "command", scripted: false },
    async reply({ state, prompt, signal }) {
      const files = Object.fromEntries(state.context.files.map(({ path, text }) => [path, text]));
      const task = { goal: state.start.goal, files, protocol: state.protocol, messages: prompt.messages };
      const reply = await askAgent(commandOf(command, settings, cwd, signal), task);
      if (signal?.aborted) return { type: "discard" };
      return reply.ok ? replyInput(state, reply.value) : { type: "no_reply", code: reply.code, message: reply.message };
    },
  };
}

/** Exit code 0 passes the change, and another turns it down. */
export async function askJudge(
  judge: UserCommand,
  change: { goal: string; before: Texts; after: Texts },
): Promise<Pick<Score, "judged" | "judge_said">> {
  const ended = await runWithJson("judge", judge, change);
  if (!ended.ok) return { judged: null, judge_said: ended.message };
  const { exit, stdout } = ended.value;
  if (typeof exit !== "number" || NOT_RUN.includes(exit)) {
    return { judged: null, judge_said: `The judge could not be run: it ended with ${exit}.` };
  }
  const [said = ""] = stdout.toString().trim().split(/\r?\n/, 1);
  return { judged: exit === 0, judge_said: shorten(said, MAX_SAID_CHARS) || null };
}

export function commandOf(command: string, settings: Settings, cwd: string, signal?: AbortSignal): UserCommand {
  return { command, cwd, env: userEnvironment(), timeoutSec: settings.check_timeout_sec, signal };
}
