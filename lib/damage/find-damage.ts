import { type Damage, findGarbled } from "../engine/damage";
import { wholeDifference } from "../engine/text/diff-texts";
import { levelled } from "../engine/text/file-text";
import { lineAt } from "../engine/text/lines";
import { surplusOf } from "../engine/text/similarity";
import { shorten } from "../protocol/unicode";
import { type Language, languageOf } from "./languages";
import { withTimeLimit } from "./load-parsers";
import type { Duplicate, NameUse, Parse, ParseError, ParseResult } from "./parse-result";

/** Parsing takes about a second for this much, and larger files are seldom written by hand. */
const MAX_JUDGED_CHARS = 2_000_000;
/** Far more than any real file takes, even on a busy machine, so that a replay gets the same answer. */
const TIME_LIMIT = { baseMs: 5000, charsPerMs: 200 };
const MAX_OF_A_KIND = 10;
const TEMPLATE_TAG = /<%|\{%|(?<!\$)\{\{/;

/**
 * What JavaScript still has once its import is gone, as `fetch` after that of node-fetch. Classes are looked up.
 * `as const` is parsed as a name too.
 */
const GLOBAL =
  /^(?:undefined|const|fetch|process|console|performance|window|document|structuredClone|atob|btoa|(?:set|clear)(?:Timeout|Interval|Immediate))$/;

/** A file's text, with no BOM and with LF endings, and what it is parsed as. */
interface Version {
  path: string;
  text: string;
  language: Language;
}

/**
 * What a change breaks in one file. It reads nothing but its parser, which it loads at the first need, and never throws.
 * @param path Picks the language, and is quoted in messages.
 * @param before The whole text before the change; null for a new file. A fault that it has already is not reported.
 * @param after The whole text after the change.
 * @param oldPath Where the file was, if the change moves it. `before` is read in that path's language.
 * @returns Nothing for a harmless change. A file that is too large, or whose parser fails, gets one `unchecked`.
 */
export function findDamage(path: string, before: string | null, after: string, oldPath = path): Damage[] {
  const garbled = findGarbled(path, before, after);
  const [language, oldLanguage] = [languageOf(path, after), languageOf(oldPath, before ?? "")];
  if (!language || (after === before && language === oldLanguage)) return garbled;
  const unchecked = (why: string): Damage[] => [
    ...garbled,
    { kind: "unchecked", path, line: 1, message: `${path} was not checked for damage, as ${why}.` },
  ];
  if (after.length > MAX_JUDGED_CHARS) return unchecked("it has over 2 million characters");

  const old = before && oldLanguage ? { path: oldPath, text: levelled(before), language: oldLanguage } : null;
  const limit = TIME_LIMIT.baseMs + Math.ceil(after.length / TIME_LIMIT.charsPerMs);
  try {
    return [...withTimeLimit(limit, () => compare(old, { path, text: levelled(after), language })), ...garbled];
  } catch (error) {
    // A parser that fails must not stop an edit, nor pass for one that found nothing.
    const [reason = ""] = String((error as Error).message ?? error).split("\n");
    return unchecked(`the parser for ${language.name} failed (${shorten(reason, 200)})`);
  }
}

function compare(old: Version | null, fresh: Version, dialect?: Parse): Damage[] {
  const { path, text, language } = fresh;
  const { oldSpan, newSpan } = wholeDifference(old?.text ?? "", text);
  const now = (dialect ?? language.parse)(text, path, old?.language === language ? newSpan : undefined);
  const suspects = suspectNames(now, old?.text.slice(oldSpan.start, oldSpan.end) ?? "");
  // Most changes do no harm, and then the old text need not be parsed.
  if (!now.errors?.length && !now.duplicates?.length && suspects.length === 0) return [];
  const then = old ? (dialect ?? old.language.parse)(old.text, old.path) : {};
  if (then.errors?.length && !dialect && language.dialect && language === old?.language) {
    if (!language.dialect(old.text, old.path).errors?.length) return compare(old, fresh, language.dialect);
  }
  const isBroken = ({ errors = [] }: ParseResult): boolean => errors.some(({ key }) => key === undefined);
  if (isBroken(then) || (then.isPartial && !isBroken(now))) return [];
  // A tag may stand for any text. But what parsed with its tags must still do so, unless the change brings another.
  if (now.mayBeTemplate || (/(?:^|\/)templates?\//.test(path) && /<%|\{% /.test(text))) {
    const added = surplusOf(text.split("\n"), old?.language === language ? old.text.split("\n") : []);
    if (then.errors?.length || added.some((line) => TEMPLATE_TAG.test(line))) return [];
  }

  // Lines are not compared, so that moving an old fault does not make it new.
  const [error] = surplusOf(now.errors ?? [], then.errors ?? [], ({ key }) => key);
  if (error) {
    const line = likeliestLine(error, text, old?.text ? lineAt(text, newSpan.start) : 0);
    const verb = old?.language === language ? "no longer parses" : "does not parse";
    const message = `${path} ${verb} as ${language.name}, at line ${line}: ${shorten(error.reason, 200)}.`;
    return [{ kind: "syntax", path, line, message }];
  }
  const twice = ({ name, line, first_line }: Duplicate): Damage => {
    const message = `${path} now defines \`${shorten(name, 80)}\` twice in one scope, at lines ${first_line} and ${line}.`;
    return { kind: "duplicate", path, line, message };
  };
  const missing = ({ name, line }: NameUse): Damage => {
    const message = `${path} uses \`${shorten(name, 80)}\` at line ${line}, where nothing defines or imports it.`;
    return { kind: "undefined", path, line, message };
  };
  const wasUnresolved = new Set(then.unresolved?.map(({ name }) => name));
  const lost = suspects.filter(({ name }) => !wasUnresolved.has(name) && (!now.declared || then.declared?.has(name)));
  const doubled = surplusOf(now.duplicates ?? [], then.duplicates ?? [], ({ name }) => name);
  return [...doubled.slice(0, MAX_OF_A_KIND).map(twice), ...lost.slice(0, MAX_OF_A_KIND).map(missing)];
}

/** The first use of each unresolved name. Where names may be globals, only of those whose declaration may have gone. */
function suspectNames({ unresolved = [], declared }: ParseResult, removed: string): NameUse[] {
  const firstUses = [...new Map(unresolved.toReversed().map((use) => [use.name, use])).values()].sort(
    (a, b) => a.line - b.line,
  );
  if (!declared) return firstUses;
  const words = new Set(removed.match(/[\p{ID_Continue}$]+/gu));
  return firstUses.filter(
    ({ name }) => words.has(name) && !GLOBAL.test(name) && !(/^[A-Z]/.test(name) && name in globalThis),
  );
}

/** A parser may blame a whole class for one lost bracket. The place where the change begins says more. */
function likeliestLine({ line, within }: ParseError, after: string, changed: number): number {
  const [first, last] = within ?? [line, line];
  return Math.min(first <= changed && changed <= last ? changed : line, lineAt(after, after.trimEnd().length));
}
