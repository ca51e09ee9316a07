import type { Damage } from "../engine/damage";
import { countNewlines, lineAt } from "../engine/text/lines";
import { messageOf } from "../protocol/result";
import { shorten } from "../protocol/unicode";
import { JSONC, type Language, languageOf, STRICT_JSON } from "./languages";
import type { Duplicate, SyntaxFault } from "./parse-result";

/** Parsing takes about a second for this much, and larger files are seldom written by hand. */
const MAX_JUDGED_CHARS = 2_000_000;
const MAX_DUPLICATES = 10;

/**
 * What a change breaks in one file. It reads nothing but its parser, which it loads at the first need, and never throws.
 * @param path Picks the language, and is quoted in messages.
 * @param before The whole text before the change; null for a new file. A fault that it has already is not reported.
 * @param after The whole text after the change.
 * @returns Nothing for a harmless change or an unknown language. If the parser fails, one `unchecked`.
 */
export function findDamage(path: string, before: string | null, after: string): Damage[] {
  const language = after.length <= MAX_JUDGED_CHARS && after !== before && languageOf(path, after);
  if (!language) return [];
  try {
    return judge(language, path, plain(before ?? ""), plain(after));
  } catch (error) {
    // A parser that is missing must not stop an edit, nor pass for one that found nothing.
    const [reason = ""] = messageOf(error).split("\n");
    const message = `${path} was not checked for damage, as the parser for ${language.name} failed (${shorten(reason, 200)}).`;
    return [{ kind: "unchecked", path, line: 1, message }];
  }
}

function plain(text: string): string {
  return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

function judge(language: Language, path: string, before: string, after: string): Damage[] {
  const now = language.read(after);
  // Most changes do no harm, and then the old text need not be parsed.
  if (!now || ("duplicates" in now && now.duplicates.length === 0)) return [];
  const then = before === "" ? { duplicates: [] } : language.read(before);
  if (!then) return [];
  // A file that had comments already is of a kind that allows them, whatever its name.
  if ("fault" in then && language === STRICT_JSON) return judge(JSONC, path, before, after);
  if ("fault" in then) return [];

  if ("fault" in now) {
    const line = likeliestLine(now.fault, before, after);
    const verb = before === "" ? "does not parse" : "no longer parses";
    return [
      {
        kind: "syntax",
        path,
        line,
        message: `${path} ${verb} as ${language.name}, at line ${line}: ${now.fault.reason}.`,
      },
    ];
  }
  return addedDuplicates(then.duplicates, now.duplicates)
    .slice(0, MAX_DUPLICATES)
    .map(({ name, line, first_line }) => {
      const message = `${path} now defines \`${shorten(name, 80)}\` twice in one scope, at lines ${first_line} and ${line}.`;
      return { kind: "duplicate", path, line, message };
    });
}

/** A parser may blame a whole class for one lost bracket. The place where the change begins says more. */
function likeliestLine({ line, last_line = line }: SyntaxFault, before: string, after: string): number {
  let same = 0;
  while (same < before.length && before[same] === after[same]) same += 1;
  const changed = lineAt(after, same);
  const lineCount = countNewlines(after.trimEnd()) + 1;
  return Math.min(line < changed && changed <= last_line ? changed : line, lineCount);
}

/** Duplicates are matched by name alone, so that moving or renaming what holds an old one does not make it new. */
function addedDuplicates(old: Duplicate[], fresh: Duplicate[]): Duplicate[] {
  const allowed = new Map<string, number>();
  for (const { name } of old) allowed.set(name, (allowed.get(name) ?? 0) + 1);
  return fresh.filter(({ name }) => {
    const left = allowed.get(name) ?? 0;
    allowed.set(name, left - 1);
    return left <= 0;
  });
}
