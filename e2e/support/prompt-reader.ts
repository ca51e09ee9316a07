// A scripted stand-in for a model that knows how to do one task, but learns every path, hash and line from its prompts.
import type { ModelRequest, StandInModel } from "../../lib/model/testing/stand-in-model";

export interface SeenFile {
  path: string;
  sha256: string;
  lines: string[];
}

export interface Task {
  /** What to search for, given what the prompt shows. Null if that is enough. */
  query: (files: SeenFile[], prompt: string) => string | null;
  actions: (files: SeenFile[], prompt: string) => { path: string }[];
  /** It first asks for the check, if the prompt says that one is set. */
  needsCheck?: boolean;
}

const MAX_CALLS = 10;

export function filesIn(prompt: string): SeenFile[] {
  const files = new Map<string, SeenFile>();
  for (const [, path, sha256, body] of prompt.matchAll(
    /^FILE\[(.+)\] \(sha256=(\w{64})\):\n([\s\S]*?)^END_OF_FILE$/gm,
  )) {
    files.set(path, { path, sha256, lines: [...(files.get(path)?.lines ?? []), ...body.split("\n")] });
  }
  return [...files.values()];
}

function replyTo({ prompt, body }: ModelRequest, task: Task): object {
  const files = filesIn(prompt);
  if (task.needsCheck && prompt.includes("A check is set") && !prompt.includes("It printed:")) {
    return { actions: [], summary: "I need to see the failure.", context_requests: [{ type: "check" }] };
  }
  const query = task.query(files, prompt);
  if (query && !prompt.includes(`SEARCH for ${JSON.stringify(query)}`)) {
    return { actions: [], summary: "I need to search.", context_requests: [{ type: "search", query }] };
  }
  const actions = task.actions(files, prompt);
  const summary = `Change ${[...new Set(actions.map(({ path }) => path))].join(", ")}.`;
  return { actions: body.messages.at(-1)?.content.includes("MODE: APPLY") ? actions : [], summary };
}

export function answerFromPrompts(model: StandInModel, task: Task): void {
  model.reply(...Array(MAX_CALLS).fill((request: ModelRequest) => JSON.stringify(replyTo(request, task))));
}

export function editOf({ path, sha256 }: SeenFile, edits: object[]) {
  return { kind: "EDIT_FILE", path, base_sha256: sha256, edits };
}
