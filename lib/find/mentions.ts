// The files that a message names. Languages differ too much in spaces and punctuation to cut a message into paths, so
// the workspace's own file names are looked for in it.
import fs from "node:fs";
import path from "node:path";
import { normalizePath } from "../protocol/paths";
import { quietly } from "../system/system-error";
import { generatedTest } from "../workspace/read/generated-files";
import type { Workspace } from "../workspace/workspace";
import { UNSPACED_SCRIPTS } from "./words";

export interface Mention {
  path: string;
  /** The line that a stack trace or a link gives. */
  line: number | null;
  /** How many files fit these words equally well. */
  candidates: number;
  /** False for what only hints at the file, such as a frame in an installed copy of it. */
  isNamed: boolean;
  /** It stands in a pasted stack trace or log, so the user did not choose it. */
  isFrame: boolean;
  /** The user surely wants this file sent: its name is no plain word, is not pasted or negated, and fits no other file. */
  isChosen: boolean;
}

/** A bare `index.ts` may fit a great many files; then it names none. */
const MAX_CANDIDATES = 3;
const MAX_PLACES_OF_A_NAME = 50;
const MAX_UNLISTED_TRIES = 400;
const DEPENDENCY = /(?:^|\/)(?:node_modules|site-packages|dist-packages|vendor)\//;
const NAME_CHARACTER = `(?![${UNSPACED_SCRIPTS}])[\\p{L}\\p{M}\\p{N}_]`;
const GOES_ON_AFTER = new RegExp(`^[./-]?${NAME_CHARACTER}`, "u");
const LATIN_GOES_ON = /^[./-]?[\p{sc=Latin}\p{M}0-9_]/u;
/** A word that a hyphen joins to an extension, as in German's `cart.js-Datei`. */
const JOINED_WORD = /^-\p{L}+(?![./-]?[\p{L}\p{N}_])/u;
const GOES_ON_BEFORE = new RegExp(`${NAME_CHARACTER}[.-]?$`, "u");
const LATIN_GOES_BEFORE = /[\p{sc=Latin}0-9_][.-]?$/u;
/** As in `1.src/cart.js`, from a language that puts no space there. */
const LIST_NUMBER = /(?:^|\s)\d{1,2}\.$/;
/** The folders that stand before the part of a path that matched. */
const LEAD = new RegExp(`(?:${NAME_CHARACTER}|[/.:~%+\\-])*/$`, "u");
/** `:12`, `?t=1:12`, `#L12`, `(12,`, `", line 12` and ` on line 12`. */
const LINE = /^(?:(?:\?[^\s:]*)?:(?:line )?|#L|\(|["'`]?,? (?:on |at )?line )(\d+)/;
/** What stands before a frame's path, on a line of its own. */
const FRAME_OPENING = /\n[ \t]*(?:(?:File|at|from|-->|#\d+) .*|\S*)$/;
/** What stands before a path in a line of pasted code, or of a log. */
const PASTED_OPENING =
  /(?:\w\(|= ?|\bimport .*)["'][^\s"']*$|(?:\b(?:ERROR|ERR!|WARN(?:ING)?|FATAL|INFO|DEBUG|FAIL(?:ED)?|E[A-Z]{4,}:|\d\d:\d\d:\d\d)|(?:Error|Exception|\n[ \t]*(?:error|warning|fatal)):|\n[$>] ).*$/;
/** What stands before a path in a clause such as "don't touch" or "anything but". */
const NEGATED =
  /(?<!\p{L})(?:don['’]?t|not|never|without|except|excluding|avoid|ignore|skip|leave|(?:all|\w+thing) but|не|без|кроме)(?!\p{L})(?:[^.;:!?\n]|\.(?=\S))*$/iu;
const FENCED = /^[ \t]*(`{3,}|~{3,})[^`\n]*\n[\s\S]*?(?:^[ \t]*\1|(?![\s\S]))/gm;
const QUOTED = /[`"'«“‘「]([^`"'»”’」\n]{1,300})[`"'»”’」]/g;
const BARE = new RegExp(`(?:${NAME_CHARACTER}|[/.+\\-])+`, "gu");
const BETWEEN_SPACES = /[^\s`"'<>,;|*]{1,300}/g;

/** The files that a message or a pasted stack trace names, in its order. It may name one that is not `listed`. */
export function mentionsIn(workspace: Workspace, message: string, listed: string[]): Mention[] {
  const text = withPlainPaths(message);
  const root = `${withPlainPaths(workspace.root)}/`;
  const fits = longestFits(text, [...new Set([...listed, ...spelledOut(workspace, text, root)])]);
  const fenced = [...text.matchAll(FENCED)];

  return [...fits]
    .sort(([first], [second]) => first - second)
    .flatMap(([end, { length, files }]) => {
      const written = text.slice(end - length, end);
      const before = text.slice(Math.max(0, end - length - 300), end - length);
      const lead = LEAD.exec(before)?.[0] ?? "";
      const line = Number(LINE.exec(text.slice(end, end + 80))?.[1]) || null;
      const whole = files.filter((file) => file.normalize("NFC") === written);
      // "Run the build" does not name `scripts/build`.
      if (lead === "" && whole.length === 0 && !/[./]/.test(written)) return [];

      // A trace from a container or another machine has another root, and a diff has `a/` and `b/`.
      const isRerooted = /^(?:[/~]|[a-z]+:|[ab]\/$|(?:\.\.?\/)+$)/i.test(lead) || line !== null;
      const isOurs = lead === "" || before.endsWith(root) || root.endsWith(`/${lead}`) || isRerooted;
      const meant = isOurs && whole.length > 0 ? whole : files;
      // A stack trace runs through dependencies, but they are not what the user wants changed.
      const isFrameOfDependency = line !== null && DEPENDENCY.test(lead.replace(root, "") + written);
      const isNamed = !isFrameOfDependency && (meant === whole || (lead === "" && files.length <= MAX_CANDIDATES));
      const isFrame = (line !== null || /^[/~]/.test(lead)) && FRAME_OPENING.test(before);
      const isWord = lead === "" && /^\p{Ll}+$/u.test(written);
      const isPasted =
        PASTED_OPENING.test(before) || fenced.some(({ 0: block, index }) => index < end && end <= index + block.length);
      const isChosen = !isFrame && !isWord && !isPasted && !NEGATED.test(before) && meant.length === 1;
      return meant.map((file) => ({ path: file, line, candidates: meant.length, isNamed, isFrame, isChosen }));
    });
}

/** Undoes what shells, Windows, URLs, Markdown and full-width typing do to a path. */
function withPlainPaths(text: string): string {
  const decoded = (run: string): string => Buffer.from(run.replaceAll("%", ""), "hex").toString();
  return text
    .replace(/(?:%[0-9a-f]{2})+/gi, decoded)
    .replace(/\\(?= )/g, "")
    .replace(/\\+/g, "/")
    .replace(/(?<!\S)(__?)([^\s_]\S{0,300}\.[a-z\d]+)\1(?!\w)/gi, "$2")
    .replace(/[ａ-ｚＡ-Ｚ０-９／．＿－]+/g, (run) => (/．[ａ-ｚ]/.test(run) ? run.normalize("NFKC") : run))
    .normalize("NFC");
}

/** By where a file's name ends in the text: the most of a path that is written there, and the files that end so. */
function longestFits(text: string, files: string[]): Map<number, { length: number; files: string[] }> {
  const endings = new Set<string>();
  for (let at = 0; at < text.length; at += 1) endings.add(text.slice(at, at + 6));
  const endsByName = new Map<string, number[]>();
  const fits = new Map<number, { length: number; files: string[] }>();
  for (const file of files) {
    const composed = file.normalize("NFC");
    const name = composed.slice(composed.lastIndexOf("/") + 1);
    if (name.length >= 6 && !endings.has(name.slice(-6))) continue;
    if (!endsByName.has(name)) endsByName.set(name, endsOf(text, name));
    for (const end of endsByName.get(name) ?? []) {
      const length = fittingLength(text, end, composed);
      const best = fits.get(end);
      if (length > (best?.length ?? 0)) fits.set(end, { length, files: [file] });
      else if (length === best?.length) best.files.push(file);
    }
  }
  return fits;
}

function endsOf(text: string, name: string): number[] {
  const ends: number[] = [];
  for (let at = text.indexOf(name); at >= 0 && ends.length < MAX_PLACES_OF_A_NAME; at = text.indexOf(name, at + 1)) {
    const end = at + name.length;
    const after = text.slice(end, end + 2);
    // After an extension, another script begins another word, as in `cart.js를`.
    const goesOn = (/\w$/.test(name) ? LATIN_GOES_ON : GOES_ON_AFTER).test(after);
    if (!goesOn || (/\.\w+$/.test(name) && JOINED_WORD.test(text.slice(end, end + 40)))) ends.push(end);
  }
  return ends;
}

/** The length of the longest run of a path's last segments that stands in the text, up to `end`. */
function fittingLength(text: string, end: number, file: string): number {
  for (let rest = file; ; rest = rest.slice(rest.indexOf("/") + 1)) {
    const start = end - rest.length;
    const before = text.slice(Math.max(0, start - 2), start);
    // Arabic and Hebrew join "and" or "in" to the next word, as in `وcart.js`.
    const goesOn = /^[a-z]/i.test(rest) ? LATIN_GOES_BEFORE : GOES_ON_BEFORE;
    const isListItem = /[./]/.test(rest) && LIST_NUMBER.test(text.slice(Math.max(0, start - 4), start));
    if (text.endsWith(rest, end) && (isListItem || !goesOn.test(before))) return rest.length;
    if (!rest.includes("/")) return 0;
  }
}

/** The files whose exact path is in the text. This finds the ignored and protected ones, which no list holds. */
function spelledOut(workspace: Workspace, text: string, root: string): string[] {
  const local = text.replaceAll(root, " ./");
  const phrases = [
    ...Array.from(local.matchAll(QUOTED), ([, phrase = ""]) => phrase),
    ...(local.match(BARE) ?? []),
    ...(local.match(BETWEEN_SPACES) ?? []),
  ].map((phrase) => phrase.replace(/^@|(?::\d+)*[.:!?]{0,3}$/g, ""));
  const isPlainWord = (phrase: string): boolean => !/[./]/.test(phrase);
  const isGenerated = generatedTest(workspace);
  return (
    [...new Set(phrases)]
      // In a long paste, what looks like a path must not lose its place to plain words.
      .sort((first, second) => Number(isPlainWord(first)) - Number(isPlainWord(second)))
      .slice(0, MAX_UNLISTED_TRIES)
      .flatMap((phrase) => {
        const file = normalizePath(phrase);
        if (!file.ok || !quietly(() => fs.statSync(path.join(workspace.root, file.value)).isFile())) return [];
        // "Refresh the token" does not ask to send an ignored file that happens to be called `token`.
        return isPlainWord(phrase) && isGenerated(file.value, false) ? [] : [file.value];
      })
  );
}
