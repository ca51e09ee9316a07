// The edits in one reply to aider, in its three common formats, each with what the program said of it.

import { actionsOfPatch } from "../../engine/patch/actions-of-patch";
import { replacementsOf } from "../../engine/patch/parse-patch";
import type { Action } from "../../protocol/reply";
import type { Evidence, LoggedEdit } from "../log/log-reader";

const BLOCK = /^<{5,9} SEARCH>?[ \t]*\n([\s\S]*?)^={5,9}[ \t]*\n([\s\S]*?)^(?:> ?){5,9} ?REPLACE/gm;
const FENCE = /^(`{3,}|<\/?(source|code|pre|codeblock|sourcecode)>)/;
const FENCED = /^(`{3,})(\S*)[ \t]*\n([\s\S]*?)^\1[ \t]*$/gm;
const MISS = /^(?:## )?((?:SearchReplaceNoExactMatch|UnifiedDiffNo\w+):[\s\S]*)/;
const REPORT_PART = /^(?=## SearchReplaceNoExactMatch|UnifiedDiffNo|The SEARCH section must|Note: some hunks)/m;
const MISSED_FILE = /match lines in (.+)|^(.+) (?:does not contain|contains multiple sets of) lines/m;
const NEAREST_LINES = /^Did you mean to match .*\n\s*\n(.+)\n([\s\S]*)\n(?:\1|<\/\w+>)$/m;
const SKIPPED = /^Skipping edits? to (.+?)(?: that matches .*)?$/gm;
/** Older versions name the file within a question, and newer ones on the line above it. */
const ASKED_TO_CREATE = /^Allow creation of new file (.+?)\?|^(.+)\nCreate new file\?/gm;
const ASKED_TO_ADD = /^Allow edits to (.+) which was not previously|^(.+)\nAllow edits to file that has not been/gm;
/** The rest of such a report may quote another file. */
export const MALFORMED = "The LLM did not conform to the edit format.";

interface Block {
  path: string;
  before: string;
  after: string;
}

/** `number` is its place in the reply, from 1. */
type Outcome = Pick<LoggedEdit, "actions" | "error" | "evidence"> & { number: number };

export function appliedFiles(said: string[]): string[] {
  return said.flatMap((line) => /^Applied edit to (.+)/.exec(line)?.[1]?.trim() ?? []);
}

/** An edit that the program said nothing of was never tried, and is left out. */
export function outcomesOf(reply: string, said: string[]): Outcome[] {
  const report = `${said.join("\n")}\n`;
  const filesIn = (words: RegExp): string[] =>
    [...report.matchAll(words)].map(([, inside, above = ""]) => (inside ?? above).trim().replaceAll("\\_", "_"));
  const [skipped, created, unread] = [filesIn(SKIPPED), filesIn(ASKED_TO_CREATE), filesIn(ASKED_TO_ADD)];
  const applied = appliedFiles(said);
  const refusalOf = (path: string): string | null => (nameAmong(skipped, path) ? `Skipping edits to ${path}` : null);

  const searches = blocksIn(reply);
  const blocks = searches.length > 0 ? searches : hunksIn(reply);
  if (blocks.length === 0) {
    return [...reply.matchAll(FENCED)].flatMap(({ 3: content = "", index }, at): Outcome[] => {
      const path = nameAmong([...applied, ...skipped], nameAbove(reply.slice(0, index)) ?? "");
      if (!path) return [];
      return [{ number: at + 1, actions: [{ kind: "CREATE_FILE", path, content }], error: refusalOf(path) }];
    });
  }

  const misses = report.split(REPORT_PART).flatMap((part) => MISS.exec(part)?.[1] ?? []);
  const echoes = misses.map((miss) => echoIn(miss));
  // Without all of the report, a block that missed would pass for applied.
  if (echoes.filter(Boolean).length < Number(/^# (\d+) SEARCH\/REPLACE/m.exec(report)?.[1] ?? 0)) return [];
  const isMalformed = misses.length === 0 && report.includes(MALFORMED);
  // aider then applies nothing, and names only the first fault. So the reply is one failed edit.
  if (isMalformed) blocks.length = blocks[0]?.path ? 1 : 0;
  const keys = blocks.map(({ before, after }) => loosely(searches.length > 0 ? before + after : before));

  return blocks.flatMap(({ path, before, after }, index): Outcome[] => {
    // Of equal blocks, the first may apply and leave nothing for the others.
    const equalMisses = misses.filter((_, at) => echoes[at] === keys[index]);
    const miss = equalMisses[equalMisses.length - keys.slice(index).filter((key) => key === keys[index]).length];
    const known = nameAmong([...applied, ...skipped], path);
    // Some versions name no applied file in a reply that has a miss.
    const isImplied = applied.length === 0 && misses.length > 0;
    if (!miss && !isMalformed && !isImplied && !known) return [];
    const [, searched, patched] = MISSED_FILE.exec(miss ?? "") ?? [];
    const file = (searched ?? patched)?.trim() ?? known ?? path;
    const action: Action = { kind: "EDIT_FILE", path: file, edits: [{ anchor: "", before, after }] };
    const error = miss?.trimEnd() ?? (isMalformed ? MALFORMED : refusalOf(file));
    const evidence: Evidence = {
      path: file,
      quote: miss?.includes("The REPLACE lines are already in") ? after : miss?.match(NEAREST_LINES)?.[2],
      isUnread: nameAmong(unread, file) !== undefined,
    };
    // aider makes a file that is not there, and tries the blocks on that empty one.
    const isFirst = blocks.findIndex((block) => block.path === path) === index;
    if (isFirst && nameAmong(created, file)) evidence.before = miss ? "" : null;
    return [{ number: index + 1, actions: [action], error, evidence: [evidence] }];
  });
}

/** The program's own name for a file of the reply. It may be a longer path, or have backslashes. */
function nameAmong(names: string[], path: string): string | undefined {
  return names.find((name) => `/${name}`.replaceAll("\\", "/").endsWith(`/${path.replaceAll("\\", "/")}`));
}

/** An echo has lost the spaces at its lines' ends, and a Markdown formatter may have been over its punctuation. */
function loosely(text: string): string {
  return text.replace(/[^\p{L}\p{N}]+/gu, "") || text.replace(/\s+/g, "");
}

/** What a miss's report repeats of its edit: a block whole, and of a hunk the old lines. */
function echoIn(miss: string): string {
  const block = /< SEARCH.*\n([\s\S]*?)^[> ]+REPLACE\s*$/m.exec(miss)?.[1]?.replace(/^={5,9}\s*$/m, "");
  return loosely(block ?? /^```\s*\n([\s\S]*?)^```\s*(?![\s\S]*^```)/m.exec(miss)?.[1] ?? "");
}

/** A block's file is named on one of the lines above it, outside or inside the fence, or is that of the block before. */
function blocksIn(reply: string): Block[] {
  let [path, end] = ["", 0];
  return [...reply.matchAll(BLOCK)].map(({ 0: whole, 1: before = "", 2: after = "", index }) => {
    const named = nameAbove(reply.slice(end, index));
    if (named && (path === "" || !/\s/.test(named) || /\.\w+$/.test(named))) path = named;
    end = index + whole.length;
    return { path, before, after };
  });
}

function nameAbove(text: string): string | undefined {
  return text
    .split("\n")
    .slice(-5, -1)
    .findLast((line) => line.trim() !== "" && !FENCE.test(line))
    ?.replace(/^[#\s`*]+|[:\s`*]+$/g, "")
    .replaceAll("\\_", "_");
}

/** aider takes each hunk of a unified diff as a search and its replacement, with no line numbers. */
function hunksIn(reply: string): Block[] {
  return [...reply.matchAll(FENCED)].flatMap(({ 2: language, 3: diff = "" }) => {
    const actions = language === "diff" ? actionsOfPatch(diff) : null;
    return (actions?.ok ? actions.value : []).flatMap((action) => {
      const edits = action.kind === "CREATE_FILE" ? [{ before: "", after: action.content }] : replacementsOf(action);
      return edits.map(({ before, after }) => ({ path: action.path, before, after }));
    });
  });
}
