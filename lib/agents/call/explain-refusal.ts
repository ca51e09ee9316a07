// Why an agent refused a call, in the terms that its model knows. It sent no hash, and no anchor.

import type { Failure } from "../../engine/failure";
import { replacementsOf } from "../../engine/patch/parse-patch";
import { viewOf } from "../../engine/text/file-text";
import { linesOf } from "../../engine/text/lines";
import type { ErrorCode } from "../../protocol/error-codes";
import type { Action } from "../../protocol/reply";
import { shorten } from "../../protocol/unicode";
import type { AgentError } from "./agent-error";
import type { AgentRules } from "./agent-rules";
import { diagnosePartial, isFoundIn, type MissedPart, misplacedHunk } from "./diagnose-partial";
import type { CallFile, CallFiles, EditCall } from "./edit-call";

type Part = MissedPart & Pick<Failure, "action_index" | "edit_index">;
type Wording = [ErrorCode, Failure["cause"], message: string];

/** What a Windows console prints for a character that its code page lacks. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: it prints arrows and bullets as these.
const STAND_IN = /[?\x01-\x08\x0e-\x1f]+/g;
const UNSEEN = "is not in the file, and the log does not show the lines that were meant.";
const NOT_GIVEN = "is not in the file, which the model had not been given; add the file to the chat first.";
const STALE = "The file changed after the model last read it, by a command or a person; read it again.";
const NOT_READ = "The model had not read the file, and the agent edits no file unread; read it first.";
const GARBLED_CURE = "The shell garbled what the model read, and will again; have it read files as UTF-8.";

/** The failures of a refused call, the agent's own first. `judged` are the engine's, which is stricter and judges every file. */
export function explainRefusal(call: EditCall, said: AgentError, files: CallFiles, judged: Failure[]): Failure[] {
  const isKnown = ({ path }: Failure): boolean => files.get(path ?? "")?.before !== undefined;
  const file = files.get(said.path ?? "");
  const parts = said.reason === "not_found" || said.reason === "no_anchor" ? missedParts(call, said) : [];
  const isOnText = parts.length > 0 || ["repeated", "no_file", "exists"].includes(said.reason);
  const isNamed = ({ action_index, edit_index }: Failure): boolean =>
    parts.some((part) => part.action_index === action_index && part.edit_index === edit_index);
  const own =
    isOnText && !call.problem ? judged.filter((failure) => failure.path === said.path && isKnown(failure)) : [];
  const ordered = [...own.filter(isNamed), ...own.filter((failure) => !isNamed(failure))];
  const others = judged.filter((failure) => failure.path !== said.path && isKnown(failure));

  const [first = byAgentsWord(call, said, parts, file), ...rest] = ordered;
  const part = parts.find(({ edit_index }) => edit_index === first.edit_index) ?? parts[0];
  const garbled = part && explainGarbled(part, file);
  const { fix, candidates, ...plain } = first;
  return [garbled ? { ...plain, cause: "garbled", message: garbled } : first, ...rest, ...others];
}

/** The edits or hunks that the error may be about. A patch's error quotes the one. */
function missedParts({ agent, actions, error }: EditCall, said: AgentError): Part[] {
  const parts = actions.flatMap((action, action_index) =>
    (action.path === said.path ? replacementsOf(action) : []).map(
      (edit, edit_index): Part => ({ agent, edit, isHunk: action.kind === "PATCH_FILE", action_index, edit_index }),
    ),
  );
  if (said.anchor !== undefined) {
    const part = parts.find(({ edit }) => edit.anchor === said.anchor) ?? parts[0];
    return part ? [{ ...part, edit: { anchor: "", before: `${said.anchor}\n`, after: "" } }] : [];
  }
  const squeezed = (text: string): string => text.replace(/\s+/g, "");
  const quote = squeezed(error?.trim().replace(/^.*/, "") ?? "");
  const index = Number(/edits\[(\d+)\]/.exec(said.headline)?.[1]);
  const named = parts[index] ?? parts.find(({ edit }) => quote !== "" && squeezed(edit.before) === quote);
  return named ? [named] : parts.filter(({ edit }) => edit.before !== "");
}

/** A failure where the file's whole text is unknown, or is not what the agent's error is about. */
function byAgentsWord(call: EditCall, said: AgentError, parts: Part[], file?: CallFile): Failure {
  const index = call.actions.findIndex(({ path }) => path === said.path);
  const action = call.actions[index];
  const [code, cause, sentence] = wordingOf(call, said, action, file?.isUnread);
  const message = call.problem ? `${quoteOf(said)} ${call.problem.message}` : sentence;
  const failure = { code, cause, message, path: said.path, action_index: index < 0 ? null : index, edit_index: null };

  const passages = file?.before === undefined ? (file?.passages ?? []) : [];
  const edits = action ? replacementsOf(action) : [];
  const tried = parts.map((part) => {
    const earlier = edits.slice(0, part.edit_index ?? 0);
    return { part, found: misplacedHunk(part, earlier, passages) ?? diagnosePartial(part, passages) };
  });
  const { part, found } = tried.find((each) => each.found?.cause) ?? tried[0] ?? {};
  const isPlaced = part && (found?.cause || parts.length === 1);
  if (said.reason === "no_anchor" && found?.message)
    found.message = found.message.replace("The hunk's old text", "The line after `@@`");
  return { ...failure, ...found, ...(isPlaced && { action_index: part.action_index, edit_index: part.edit_index }) };
}

function quoteOf({ headline }: AgentError): string {
  return `The agent said: “${shorten(headline, 200).replace(/[.:]$/, "")}”.`;
}

/** The code, the cause and the sentence for each reason that an agent gives. */
function wordingOf({ agent, problem }: EditCall, said: AgentError, action?: Action, isUnread = false): Wording {
  const isPatch = action ? action.kind !== "EDIT_FILE" : problem?.code !== "ERR_SCHEMA_VALIDATION";
  const { before, after } = agent.terms;
  const quoted = quoteOf(said);
  const lacksPlus =
    action?.kind === "PATCH_FILE" && !/^@@/m.test(action.patch) && /not a valid hunk header/.test(said.headline);
  const stray = /@@ context marker, got: '(.*)'|line found in update hunk: '(.*?)'/.exec(said.headline);
  const malformed = lacksPlus
    ? "A line under `*** Add File` does not start with `+`; every line of a new file needs one, an empty line too."
    : stray &&
      `The line “${shorten(stray[1] ?? stray[2] ?? "", 80)}” of a hunk does not start with a space, \`-\` or \`+\`; every line needs one.`;
  const notFound = isPatch ? "ERR_PATCH_APPLY_FAILED" : "ERR_EDIT_BEFORE_NOT_FOUND";
  const oldText = isPatch ? "the hunk's old text" : before;
  const times = said.matches ?? "several";
  const byReason: Record<AgentError["reason"], Wording> = {
    not_found: isUnread ? [notFound, "not_read", `${oldText} ${NOT_GIVEN}`] : [notFound, null, `${oldText} ${UNSEEN}`],
    no_anchor: ["ERR_EDIT_ANCHOR_NOT_FOUND", null, `The line after \`@@\` ${UNSEEN}`],
    repeated: ["ERR_EDIT_AMBIGUOUS", "repeated", `${before} matches ${times} times; lengthen it until it is unique.`],
    stale: ["ERR_EDIT_BASE_MISMATCH", "stale", STALE],
    not_read: ["ERR_AGENT_REFUSED", "not_read", NOT_READ],
    no_change: ["ERR_AGENT_REFUSED", null, `${before} and ${after} are the same, so the edit would change nothing.`],
    no_file: ["ERR_FILE_NOT_FOUND", null, quoted],
    exists: ["ERR_FILE_EXISTS", null, quoted],
    malformed: [isPatch ? "ERR_PATCH_NOT_UNIFIED" : "ERR_SCHEMA_VALIDATION", null, malformed || quoted],
    discarded: ["ERR_AGENT_REFUSED", null, quoted],
    other: [problem?.code ?? "ERR_AGENT_REFUSED", null, quoted],
  };
  return byReason[said.reason];
}

/** The sentence for a part that quotes U+FFFD, or a stand-in such as `?` for a real character. Null for any other. */
function explainGarbled(part: Part, file?: CallFile): string | null {
  const sent = linesOf(viewOf(part.edit.before));
  const whole = typeof file?.before === "string" ? linesOf(viewOf(file.before)) : null;
  const isReal = (line: string): boolean => whole?.includes(line) ?? false;
  if (sent.some((line) => line.includes("\uFFFD") && !isReal(line))) {
    return `\`before\` has U+FFFD (\uFFFD) in the place of real characters. ${GARBLED_CURE}`;
  }
  const suspects = sent.filter((line) => line.search(STAND_IN) >= 0 && !isReal(line));
  if (suspects.length === 0) return null;
  const passages = file?.passages ?? [];
  // The new text often has the line as it should be, but a model may also mean to change a `?`.
  const known = whole ?? passages.flatMap(({ lines }) => lines);
  const masked = (line: string): string =>
    line
      .trim()
      .replace(/\P{ASCII}/gu, "?")
      .replace(STAND_IN, "?");
  const candidates =
    known.some((line) => suspects.includes(line)) && !passages.some(({ isLossy }) => isLossy)
      ? []
      : [...known, ...(whole ? [] : linesOf(part.edit.after))];
  const masks = new Set(candidates.filter((line) => /\P{ASCII}/u.test(line) && !suspects.includes(line)).map(masked));
  // A text that the shell printed just so, and that the agent then did not find, was not the file's.
  const isMisread = !whole && passages.some(({ lines, isLossy }) => isLossy && isFoundIn(part, lines));
  const line =
    suspects.find((each) => masks.has(masked(each))) ??
    (isMisread ? suspects.find((each) => /(^|[^\w)\]])\?($|[^.?:])|\?{3}|\p{Cc}(?<!\t)/u.test(each)) : undefined);
  return line === undefined
    ? null
    : `\`before\` has \`?\` or the like in the place of a real character, in “${shorten(line.trim(), 60)}”. ${GARBLED_CURE}`;
}

/** One of the engine's sentences, with the agent's names for the two texts. */
export function inAgentsTerms(message: string, { terms }: AgentRules, isPatch: boolean): string {
  const { before, after } = isPatch ? { before: "the hunk's old text", after: "the hunk's new text" } : terms;
  return message
    .replace(/; [^;]*\b(anchor|occurrence|base_sha256|[A-Z]+_FILE)\b[^;]*$/, ".")
    .replaceAll("`before`", before)
    .replaceAll("`after`", after)
    .replace(/\b(the) anchor\b/gi, "$1 line after `@@`")
    .replace(/^[a-z]/, (letter) => letter.toUpperCase());
}
