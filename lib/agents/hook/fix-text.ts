// A verified fix, as the agent's own tool takes it. Agents know no anchor and no occurrence, only text that is unique.
import { judgeEdit } from "../../engine/edit/judge-edit";
import { viewOf } from "../../engine/text/file-text";
import { splitLines } from "../../engine/text/lines";
import type { Action, Edit } from "../../protocol/reply";
import type { AgentRules } from "../call/agent-rules";
import { replayActions } from "../call/replay-actions";

const MAX_CONTEXT_LINES = 30;

/** The arguments that make the agent do to `text` what `edit` does; null if there are none. */
export function fixText(agent: AgentRules, path: string, text: string, edit: Edit): string | null {
  const verdict = judgeEdit(text, edit);
  if (!verdict.ok) return null;
  const [view, result] = [viewOf(text), viewOf(verdict.text)];
  const [old, fresh] = [splitLines(view), splitLines(result)];
  let [head, tail] = [0, 0];
  while (head < old.length && old[head] === fresh[head]) head += 1;
  while (head + tail < Math.min(old.length, fresh.length) && old.at(-1 - tail) === fresh.at(-1 - tail)) tail += 1;
  const [removed, added] = [old.slice(head, old.length - tail), fresh.slice(head, fresh.length - tail)];
  if (view === result) return null;

  for (let context = 0; context <= MAX_CONTEXT_LINES; context += 1) {
    const above = old.slice(Math.max(0, head - context), head);
    const below = old.slice(old.length - tail, old.length - tail + context);
    if (above.length + removed.length + below.length === 0) continue;
    const { action, sent } = (agent.hook?.usesPatches ? asPatch : asStrings)(path, { above, removed, added, below });
    // The agent's own rules must find one place, and give the same text.
    const replay = replayActions(agent, [action], view);
    if (replay?.guesses.length === 0 && replay.text?.trimEnd() === result.trimEnd()) return sent;
  }
  return null;
}

type Lines = Record<"above" | "removed" | "added" | "below", string[]>;

interface Worded {
  action: Action;
  sent: string;
}

function asStrings(path: string, { above, removed, added, below }: Lines): Worded {
  const [before, after] = [[...above, ...removed, ...below].join(""), [...above, ...added, ...below].join("")];
  return {
    action: { kind: "EDIT_FILE", path, edits: [{ anchor: "", before, after }] },
    sent: JSON.stringify({ old_string: before, new_string: after }),
  };
}

function asPatch(path: string, { above, removed, added, below }: Lines): Worded {
  const signed = (sign: string, lines: string[]): string[] => lines.map((line) => sign + line.replace(/\n$/, ""));
  const lines = [...signed(" ", above), ...signed("-", removed), ...signed("+", added), ...signed(" ", below)];
  const patch = `@@\n${lines.join("\n")}\n`;
  return {
    action: { kind: "PATCH_FILE", path, patch },
    sent: `*** Begin Patch\n*** Update File: ${path}\n${patch}*** End Patch`,
  };
}
