// Holding a text against what a log says of it.

import { applyPatch, parsePatch, reversePatch } from "diff";
import { replacementsOf } from "../../engine/patch/parse-patch";
import { viewOf } from "../../engine/text/file-text";
import { editsOf } from "../../protocol/action-kinds";
import type { Action } from "../../protocol/reply";
import { quietly } from "../../system/system-error";
import type { AgentError } from "../call/agent-error";
import type { AgentRules } from "../call/agent-rules";
import type { CallFile } from "../call/edit-call";
import { countMatches, replayActions } from "../call/replay-actions";
import type { Evidence, SeenLines } from "../log/log-reader";

/** What one call did, or failed to do, to one file. */
export interface FileEdit {
  agent: AgentRules;
  actions: Action[];
  evidence?: Evidence;
  isApplied: boolean;
  /** The agent's error, if it is about this file. */
  error: AgentError | null;
}

/** Whether the agent would have answered otherwise, had the file held this text. */
export function contradictsRefusal(edit: Omit<FileEdit, "isApplied">, text: string | null): boolean {
  const { agent, actions, evidence, error } = edit;
  if (evidence?.quote && !withoutLineEnds(text ?? "").includes(withoutLineEnds(evidence.quote))) return true;
  if (error?.reason === "no_file") return text !== null;
  if (error?.reason === "exists") return text === null;
  if (error?.reason === "repeated") {
    const counts = actions.flatMap(editsOf).map(({ before }) => countMatches(text ?? "", before));
    return !counts.some((count) => (error.matches === null ? count > 1 : count === error.matches));
  }
  const isMiss = error?.reason === "not_found" || error?.reason === "no_anchor";
  return isMiss && (text === null || replayActions(agent, actions, text) !== null);
}

function withoutLineEnds(text: string): string {
  return text.replace(/(?<![ \t\r])[ \t\r]+$/gm, "");
}

/** The text that an accepted edit leaves. Undefined if it does not fit this one. */
export function textAfter({ agent, actions, evidence }: FileEdit, before: CallFile["before"]): CallFile["after"] {
  if (evidence?.after !== undefined) return evidence.after;
  if (evidence?.isOpaque) return undefined;
  if (evidence?.diff && typeof before === "string") return applyDiff(before, evidence.diff, false);
  if (before === undefined && !replacesWhole(actions)) return undefined;
  return replayActions(agent, actions, before ?? null)?.text;
}

/** The text that an accepted edit met, from the one that it left. Undefined unless only one text can have been. */
export function textBefore(edit: Pick<FileEdit, "agent" | "actions" | "evidence">, after: string): string | undefined {
  const { agent, actions, evidence } = edit;
  if (evidence?.diff) return applyDiff(after, evidence.diff, true);
  if (replacesWhole(actions) || evidence?.isOpaque) return undefined;
  let text = viewOf(after);
  for (const part of actions.flatMap(replacementsOf).toReversed()) {
    const around = part.after === "" ? [] : text.split(viewOf(part.after));
    if (around.length !== 2) return undefined;
    text = around.join(viewOf(part.before));
  }
  return replayActions(agent, actions, text)?.text === viewOf(after) ? text : undefined;
}

export function replacesWhole(actions: Action[]): boolean {
  return actions.some(({ kind }) => kind === "CREATE_FILE" || kind === "DELETE_FILE");
}

/** The diff is of the real file, so a hunk that has to move to fit shows that this text is another. */
function applyDiff(text: string, diff: string, isBackwards: boolean): string | undefined {
  const parsed = quietly(() => parsePatch(diff.replace(/\n\nMoved to: .*$/, ""))[0]);
  if (!parsed) return undefined;
  const patch = isBackwards ? reversePatch(parsed) : parsed;
  const own = viewOf(text).split("\n");
  const standsInPlace = patch.hunks.every(({ oldStart, lines }) => {
    const old = lines.filter((line) => /^[ -]/.test(line));
    return old.every((line, at) => own[oldStart - 1 + at] === viewOf(line.slice(1)).replace(/\r$/, ""));
  });
  const result = standsInPlace && quietly(() => applyPatch(text, patch));
  return result === false ? undefined : result;
}

/** Puts lines that show an outside change in the place of old ones, if that gives the file its reported length. */
export function withSeenLines(text: string, { start, lines, fileLength }: SeenLines): string | undefined {
  if (fileLength === undefined || start === null) return undefined;
  const head = [...viewOf(text).split("\n", start - 1), ...lines].join("\n");
  const tailLength = fileLength - head.length;
  const tail = tailLength > 0 ? viewOf(text).slice(-tailLength) : "";
  return tail.length === tailLength && (tail === "" || tail.startsWith("\n")) ? head + tail : undefined;
}
