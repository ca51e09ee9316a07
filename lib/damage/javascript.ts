// JavaScript and TypeScript, by Babel's parser: in files of their own, and in the components of Vue and Svelte.
import type { ParseError as BabelError, ParserPlugin } from "@babel/parser";
import type { Program } from "@babel/types";
import { countNewlines, lineAt } from "../engine/text/lines";
import { analyseScopes } from "./javascript-scopes";
import { loadLibrary } from "./load-parsers";
import type { ParseError, ParseResult } from "./parse-result";

/** Syntax that compilers and bundlers take, though no standard has it yet, or has it any longer. */
const PROPOSALS: ParserPlugin[] = [
  "decoratorAutoAccessors",
  "deferredImportEvaluation",
  "deprecatedImportAssert",
  "exportDefaultFrom",
  "sourcePhaseImports",
];
/** Second definitions are reported as duplicates. The others depend on how a project is compiled. */
const NO_SYNTAX_ERROR =
  /^(?:VarRedeclaration|Duplicate(?:Export|DefaultExport|Constructor)|UnsupportedParameterDecorator|ImportOutsideModule)$/;

/**
 * A script starts a line or follows another block, and its attributes may hold a `>`. A comment, and Vue's block of
 * documentation, are matched so that they are passed over.
 */
const SCRIPT_TAG =
  /<!--[\s\S]*?(?:-->|$(?![\s\S]))|^<docs\b[\s\S]*?(?:^<\/docs>|$(?![\s\S]))|(?:^|(?<=<\/(?:template|style|script)>))[ \t]*<script\b((?:"[^"]*"|'[^']*'|[^"'<>])*)(>?)/gm;
const OTHER_THAN_CODE =
  /\/$|\btype=(?!["']?(?:module|text\/(?:java|type)script))|\blang=(?!["']?(?:[jt]sx?|typescript)\b)/;

interface Parsed {
  program?: Program;
  errors: ParseError[];
}

export function parseJavaScript(text: string): ParseResult {
  return /@(?:no)?flow\b/.test(text.slice(0, 2000)) ? parseFlow(text) : resultOf([parse(text, ["jsx"])]);
}

/** Babel lags behind Flow, so it is believed only where the text ends too soon. */
export function parseFlow(text: string): ParseResult {
  const { errors } = parse(text, ["jsx", ["flow", { all: true }]]);
  return { errors: errors.filter(({ within, reason }) => within || reason.startsWith("Unterminated")) };
}

export function parseTypeScript(text: string, path: string): ParseResult {
  const dts = /\.d\.(?:\w+\.)?[cm]?ts$/i.test(path);
  return resultOf([parse(text, /x$/i.test(path) ? ["typescript", "jsx"] : [["typescript", { dts }]])]);
}

/** Only the scripts are judged. They see each other's names. */
export function parseComponent(text: string): ParseResult {
  const scripts: Parsed[] = [];
  const stray = text.includes("<script") ? -1 : text.search(/^<\/script>/m);
  if (stray >= 0) return { errors: [{ line: lineAt(text, stray), reason: "`</script>` closes nothing" }] };
  let [end, line, language] = [0, 1, "js"];
  for (const { 0: tag, 1: attributes, 2: bracket, index } of text.matchAll(SCRIPT_TAG)) {
    if (attributes === undefined || index < end || OTHER_THAN_CODE.test(attributes)) continue;
    const start = index + tag.length;
    const closing = text.indexOf("</script", start);
    if (closing < 0 || (!bracket && text[index] === "<"))
      return { errors: [{ line: lineAt(text, index), reason: "`<script>` is never closed" }] };
    if (!bracket) continue;
    line += countNewlines(text.slice(end, start));
    // In Svelte, the language of the first script holds for the second.
    language = /\blang=["']?(\w+)/.exec(attributes)?.[1] ?? language;
    const plugins: ParserPlugin[] = language.startsWith("t") ? ["typescript"] : [];
    if (language === "js" || language.endsWith("x")) plugins.push("jsx");
    scripts.push(parse(text.slice(start, closing), plugins, line));
    line += countNewlines(text.slice(start, closing));
    end = closing;
  }
  return resultOf(scripts);
}

function resultOf(scripts: Parsed[]): ParseResult {
  const programs = scripts.flatMap(({ program }) => program ?? []);
  return { errors: scripts.flatMap(({ errors }) => errors), ...analyseScopes(programs) };
}

/** The two designs of decorators can't be parsed at once, and each has forms that the other lacks. */
function parse(text: string, plugins: ParserPlugin[], startLine = 1): Parsed {
  const first = parseWith(text, [...plugins, "decorators-legacy"], startLine);
  if (first.errors.length === 0 || !/^[ \t]*(?:export (?:default )?)?@\w/m.test(text)) return first;
  const second = parseWith(text, [...plugins, "decorators"], startLine);
  return second.errors.length === 0 ? second : first;
}

function parseWith(text: string, plugins: ParserPlugin[], startLine: number): Parsed {
  const reasonOf = ({ message }: BabelError): string => message.replace(/\.? \(\d+:\d+\)$/, "");
  try {
    const { program, errors } = loadLibrary("babel").parse(text, {
      sourceType: "unambiguous",
      plugins: [...plugins, ...PROPOSALS],
      startLine,
      errorRecovery: true,
      attachComment: false,
      allowAwaitOutsideFunction: true,
      allowReturnOutsideFunction: true,
      allowNewTargetOutsideFunction: true,
      allowUndeclaredExports: true,
    });
    const real = (errors ?? []).filter(({ reasonCode }) => !NO_SYNTAX_ERROR.test(reasonCode));
    return {
      program,
      errors: real.map((each) => ({ line: each.loc.line, reason: reasonOf(each), key: each.reasonCode })),
    };
  } catch (thrown) {
    const error = thrown as BabelError;
    if (!error.loc) throw thrown;
    const { line, index } = error.loc;
    if (index < text.trimEnd().length) return { errors: [{ line, reason: reasonOf(error) }] };
    return {
      errors: [{ line, within: [startLine, line], reason: "the code ends before all that it opened is closed" }],
    };
  }
}
