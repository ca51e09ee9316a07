// The few things worth changing. One habit makes dozens of traces, so each rule names a habit and its cure.
import { formatCount, plural } from "../engine/text/lines";
import { anyValueOf, not, termOf } from "../query/filter";
import type { Cost } from "../story/episode";
import type { FacetTerm, Figure, TraceSet } from "../trace-index/query/trace-set";

export interface Finding extends Figure, Cost {
  /** A sentence, with the count. */
  title: string;
  /** The cure, ready to be copied. */
  advice: string;
  /** Where it goes. */
  advice_for: string;
}

interface Rule {
  term: FacetTerm;
  /** It is for the misses whose cause is not known. */
  isLastResort?: boolean;
  /** Follows "12 edits". */
  says: string;
  advice: string;
  /** Where it is no line for the model's instructions. */
  advice_for?: string;
}

const MIN_CASES = 3;
const MAX_FINDINGS = 5;

/** Causes come before what follows from them: a rule is passed over if those before it explain most of its cases. */
const RULES: Rule[] = [
  {
    term: termOf("cause", "garbled"),
    says: "missed because the shell garbled the file's text as the model read it",
    advice:
      "Files here are UTF-8. In PowerShell, run `[Console]::OutputEncoding = [Text.Encoding]::UTF8` first, and read with `Get-Content -Encoding UTF8`. Never put garbled characters into an edit.",
  },
  {
    term: termOf("cause", "whitespace"),
    says: "missed by indentation or spaces alone",
    advice:
      "Copy indentation exactly in an edit, tab for tab. Where a read shows line numbers, only the one separator after the number is not part of the line.",
  },
  {
    term: termOf("cause", "not_read"),
    says: "failed because the model had not read the file",
    advice: "Read a file with the read tool before you edit or overwrite it. A search or `cat` does not count.",
  },
  {
    term: termOf("cause", "stale"),
    says: "were refused because the file had changed since the model read it",
    advice: "Read a file again before you edit it if a formatter, a linter or any other command may have changed it.",
  },
  {
    term: termOf("cause", "repeated"),
    says: "quoted text that stands in several places",
    advice: "Quote enough lines around a change that they match one place only, such as the function's first line.",
  },
  {
    term: termOf("cause", "already_applied"),
    says: "asked for a change that the file already had",
    advice: "Before you send an edit again, read those lines: the first one may have landed.",
  },
  {
    term: termOf("cause", "lookalike", "escaped", "line_numbers"),
    says: "miscopied the file: with look-alike characters, extra escapes or line numbers",
    advice:
      "Quote a file character for character: keep its quotes and dashes, add no escapes, and leave out line numbers.",
  },
  {
    term: termOf("cause", "outside_window"),
    says: "quoted real text, but out of order or far from their anchor",
    advice: "Give a file's changes from top to bottom, each anchored on a line just above it.",
  },
  {
    term: termOf("cause", "differs", "absent"),
    says: "quoted text that the file did not have",
    advice: "Never quote a file from memory. Read the lines just before you change them, and keep each edit small.",
  },
  {
    term: termOf("cause", "placeholder"),
    says: "would have put a comment such as “… rest unchanged” in the place of code",
    advice: "Write out all the code in an edit. Never stand in for some of it with a comment or an ellipsis.",
  },
  {
    term: termOf("code", "ERR_PATCH_NOT_UNIFIED"),
    says: "were patches that could not be parsed",
    advice:
      "Start every line of a hunk with a space, `-` or `+`, and every line of a new file with `+`. Send one small patch at a time.",
  },
  {
    term: termOf("code", "ERR_JSON_PARSE", "ERR_SCHEMA_VALIDATION"),
    says: "came in a reply of the wrong format",
    advice: "Answer in exactly the format that is asked for, with all of its required fields and nothing around it.",
  },
  {
    term: termOf("code", "ERR_LLM_TRUNCATED"),
    says: "were cut off at the limit on a reply's length",
    advice: "PAPAYU_LLM_MAX_TOKENS=128000",
    advice_for: "the environment",
  },
  {
    term: termOf("code", "ERR_FILE_NOT_FOUND"),
    says: "named a file that did not exist",
    advice: "Never guess a path. List its folder or search for the file before you edit it.",
  },
  {
    term: termOf("code", "ERR_EDIT_BEFORE_NOT_FOUND", "ERR_PATCH_APPLY_FAILED"),
    isLastResort: true,
    says: "quoted text that was not found, for a reason that the log does not show",
    advice: "Read the lines just before you change them, and copy them exactly.",
  },
  {
    term: termOf("damage", "garbled"),
    says: "wrote garbled characters over real text",
    advice:
      "Read and write files as UTF-8. If a read shows U+FFFD, mend the shell's encoding, and never write that text back.",
  },
  {
    term: termOf("damage", "syntax"),
    says: "left a file that no longer parsed",
    advice:
      "Make each edit leave its file valid: change an opening bracket and its closing one together, then run the compiler.",
  },
  {
    term: termOf("damage", "duplicate"),
    says: "defined a name that was there already",
    advice: "Search a file for a name before you add a function, a class or an import of that name.",
  },
  {
    term: termOf("damage", "undefined"),
    says: "left a name in use that nothing defined",
    advice:
      "Add an import or a definition in the same edit that first uses it, and search for a name's uses before you remove it.",
  },
  {
    term: termOf("outcome", "rolled_back"),
    says: "fit, but failed the check and were rolled back",
    advice: "Before you change code, read its tests and its callers, and change those with it.",
  },
  {
    term: termOf("origin", "repeat"),
    says: "sent again the very text that had just missed",
    advice: "When an edit misses, read those lines again before you retry. Never send the same edit twice.",
  },
  {
    term: termOf("resolution", "shell"),
    says: "missed, and the file was then written by a shell command, which nothing checks",
    advice:
      "When an edit misses, read the lines again and retry with the edit tool. Don't rewrite files through the shell.",
  },
];

/** At most five, largest first. */
export function findingsOf(period: TraceSet): Finding[] {
  const findings: Finding[] = [];
  let unexplained = period.thatRan();
  for (const { term, isLastResort, says, advice, advice_for = "AGENTS.md or CLAUDE.md" } of RULES) {
    const terms = isLastResort ? [term, not(anyValueOf("cause"))] : [term];
    const cases = period.where(...terms).thatRan();
    const { count, query } = cases.figure();
    const isExplained = term.key !== "cause" && unexplained.where(...terms).count < count / 2;
    if (count < MIN_CASES || isExplained) continue;
    unexplained = unexplained.where(not(term));
    // A run that got past its miss wasted only that attempt. Damage has no failed attempt, so its whole edit counts.
    const cost = term.key === "damage" ? cases.spent() : cases.wasted();
    findings.push({ title: `${plural(count, "edit")} ${says}.`, count, query, advice, advice_for, ...cost });
  }
  return findings.sort((a, b) => b.count - a.count).slice(0, MAX_FINDINGS);
}

/** "41,200 tokens + 1,300,000 cached"; null where none were counted. */
export function describeCost({ tokens, cached_tokens }: Cost): string | null {
  if (tokens === 0) return null;
  const fresh = plural(Math.max(tokens - cached_tokens, 0), "token");
  return cached_tokens > 0 ? `${fresh} + ${formatCount(cached_tokens)} cached` : fresh;
}
