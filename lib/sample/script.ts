import type { Edit } from "../protocol/reply";
import type { Page } from "../research/page";
import type { RunState } from "../run/run-state";
import { replyInput, type ScriptedSource } from "../runner/reply-source";

/** How a scripted reply goes wrong: what it has in place of the right edit, hash, list of edits or patch. */
interface Mistake {
  edit?: Partial<Edit>;
  base_sha256?: string;
  edits?: Edit[];
  patch?: string;
}

/** An example request of the sample project, with the replies that stand in for a model's. */
export interface Script {
  name: string;
  /** The exact message that calls it up. */
  request: string;
  /** What it demonstrates, in a few words. */
  shows: string;
  path: string;
  plan: string;
  /** The right edit. Its `before` and `after` are whole lines, so that it can be sent as a patch too. */
  edit: Edit;
  /** One for each reply, until they run out. */
  mistakes?: Mistake[];
  check?: string;
  research?: { query: string; pages: Page[]; reply: string };
}

export function scriptedSource(script: Script): ScriptedSource {
  const { name, request, check, research } = script;
  return {
    name,
    request,
    check,
    research,
    start: { protocol: 3, local_repair: true, research: true },
    credits: { model: "scripted", provider: null, scripted: true },
    reply: async ({ state, isRepair = false }) => replyInput(state, scriptedReply(script, state, isRepair)),
  };
}

/** The script's next reply, for the file as the prompt shows it. A run that repairs an earlier one gets no mistakes. */
function scriptedReply(script: Script, run: RunState, isRepair: boolean): string {
  const { path, edit, research } = script;
  const reply = (summary: string, actions: object[] = []): string => JSON.stringify({ actions, summary }, null, 2);
  if (research && !run.context.research) return reply(`NEEDS_ONLINE_RESEARCH: ${research.query}`);
  if (run.start.mode === "plan") return reply(script.plan);

  const file = run.context.files.find((held) => held.path === path);
  const text = file?.text.replaceAll("\r\n", "\n") ?? "";
  if (!file || !text.includes(edit.before) || text.includes(edit.after)) {
    return reply(`NO_CHANGES: ${path} is already as you ask.`);
  }

  const repliesSoFar = run.attempts.filter((attempt) => attempt.reply !== null).length;
  const mistake = (isRepair ? undefined : script.mistakes?.[repliesSoFar]) ?? {};
  const target = { path, base_sha256: mistake.base_sha256 ?? file.sha256 };
  if (run.protocol === 2)
    return reply(script.plan, [{ kind: "PATCH_FILE", ...target, patch: mistake.patch ?? patchOf(edit) }]);
  const edits = mistake.edits ?? [{ op: "replace", ...edit, ...mistake.edit }];
  return reply(script.plan, [{ kind: "EDIT_FILE", ...target, edits }]);
}

function patchOf({ before, after }: Edit): string {
  const marked = (text: string, mark: string): string[] => text.split("\n").map((line) => mark + line);
  return ["@@", ...marked(before, "-"), ...marked(after, "+"), ""].join("\n");
}
