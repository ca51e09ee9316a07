// JavaScript and TypeScript, by Babel's parser: in files of their own, and in the components of Vue and Svelte.
import type { ParseError as BabelError, ParserOptions, ParserPlugin } from "@babel/parser";
import type { Program, RegExpLiteral } from "@babel/types";
import { lineAt, lineCounter } from "../engine/text/lines";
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
/** These depend on how a project is compiled. */
const NO_SYNTAX_ERROR = /^(?:UnsupportedParameterDecorator|ImportOutsideModule)$/;
/** What stands before a name whose second definition is a duplicate, as it is in every other language. */
const BEFORE_DUPLICATE = /\b(?:function[ *]*|(?:type|interface|enum|namespace) +)$/;
const STARTS_AS_MODULE = /^(?:\s|\/\/.*\n|\/\*(?:[^*]|\*(?!\/))*\*\/)*(?:im|ex)port [\w{*"']/;
const BROKEN_PATTERN =
  /(?<=: )(?:Unterminated (?:group|character class)|Unmatched '\)'|Nothing to repeat|Range out of order in character class)$/;

/** A comment, and the start of another block of several lines, such as a template or Vue's documentation. */
const PASSED_OVER = /<!--[\s\S]*?(?:-->|$(?![\s\S]))|^<(?!script\b)(?<block>[\w:-]+)(?![\w:-]|.*(?:<\/\k<block>|\/)>)/;
/** A script starts a line or follows another block, and its attributes may hold a `>`. */
const SCRIPT_TAG =
  /(?:^|(?<=<\/(?:template|style|script)>))[ \t]*<script\b(?<attributes>(?:"[^"]*"|'[^']*'|[^"'<>])*)(?<bracket>>?)/;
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
  const tags = new RegExp(`${PASSED_OVER.source}|${SCRIPT_TAG.source}`, "gm");
  const lineOf = lineCounter(text);
  const lastEnds = new Map([...text.matchAll(/^<\/([\w:-]+)>/gm)].map(({ 1: name, index }) => [name, index]));
  let [language, openBraces, counted] = ["js", 0, 0];
  for (let found = tags.exec(text); found; found = tags.exec(text)) {
    const { 0: tag, index, groups: { attributes, bracket, block } = {} } = found;
    // A block whose end starts no line is read as plain markup, or it would hide the scripts below it.
    if ((lastEnds.get(block) ?? 0) > index) tags.lastIndex = text.indexOf(`\n</${block}>`, index);
    // In the braces of an expression, such as Svelte's `{@html …}`, a tag is only part of a string.
    const markup = text.slice(counted, index);
    openBraces += markup.split("{").length - markup.split("}").length;
    counted = tags.lastIndex;
    if (attributes === undefined || openBraces > 0 || OTHER_THAN_CODE.test(attributes)) continue;
    const start = index + tag.length;
    const closing = text.indexOf("</script", start);
    if (closing < 0 || (!bracket && text[index] === "<"))
      return { errors: [{ line: lineAt(text, index), reason: "`<script>` is never closed" }] };
    if (!bracket) continue;
    // In Svelte, the language of the first script holds for the second.
    language = /\blang=["']?(\w+)/.exec(attributes)?.[1] ?? language;
    const plugins: ParserPlugin[] = language.startsWith("t") ? ["typescript"] : [];
    if (language === "js" || language.endsWith("x")) plugins.push("jsx");
    scripts.push(parse(text.slice(start, closing), plugins, lineOf(start)));
    tags.lastIndex = closing;
    counted = closing;
  }
  return resultOf(scripts);
}

function resultOf(scripts: Parsed[]): ParseResult {
  const { patterns, ...names } = analyseScopes(scripts.flatMap(({ program }) => program ?? []));
  return { errors: [...scripts.flatMap(({ errors }) => errors), ...patterns.flatMap(patternErrors)], ...names };
}

/** Babel does not look into a regular expression. Node does, but may be too old for one, so few of its errors count. */
function patternErrors({ pattern, flags, loc }: RegExpLiteral): ParseError[] {
  try {
    new RegExp(pattern, flags);
    return [];
  } catch (error) {
    const [fault] = BROKEN_PATTERN.exec((error as Error).message) ?? [];
    return fault ? [{ line: loc?.start.line ?? 1, reason: `${fault} in a regular expression`, key: fault }] : [];
  }
}

/** A text is sound if any way to read it finds it so. If none does, the errors are those of the usual way. */
function parse(text: string, plugins: ParserPlugin[], startLine = 1): Parsed {
  const usual: ParserOptions = {
    sourceType: "module",
    allowAwaitOutsideFunction: true,
    plugins: [...plugins, ...PROPOSALS, "decorators-legacy"],
    startLine,
  };
  const first = parseWith(text, usual);
  if (first.errors.length === 0) return first;
  const others: ParserOptions[] = [];
  // The two designs of decorators can't be parsed at once, and each has forms that the other lacks.
  if (text.includes("@")) others.push({ ...usual, plugins: [...plugins, ...PROPOSALS, "decorators"] });
  // Outside a module, `await` and `yield` may be names.
  if (!isModule(text, first.program)) others.push({ ...usual, sourceType: "script", allowAwaitOutsideFunction: false });
  return others.map((options) => parseWith(text, options)).find(({ errors }) => errors.length === 0) ?? first;
}

/** Where the parser gave up, the first statement may still tell, which saves a second parse. */
function isModule(text: string, program?: Program): boolean {
  return program?.body.some(({ type }) => /^(?:Im|Ex)port/.test(type)) ?? STARTS_AS_MODULE.test(text);
}

function parseWith(text: string, options: ParserOptions): Parsed {
  const reasonOf = ({ message }: BabelError): string => message.replace(/\.? \(\d+:\d+\)$/, "");
  try {
    const { program, errors } = loadLibrary("babel").parse(text, {
      ...options,
      errorRecovery: true,
      attachComment: false,
      allowNewTargetOutsideFunction: true,
      allowUndeclaredExports: true,
    });
    const inModule = isModule(text, program);
    const real = (errors ?? []).filter(({ reasonCode, loc: { index } }) => {
      if (reasonCode === "IllegalReturn") return inModule;
      if (reasonCode === "VarRedeclaration") return !BEFORE_DUPLICATE.test(text.slice(Math.max(0, index - 20), index));
      return !NO_SYNTAX_ERROR.test(reasonCode);
    });
    return {
      program,
      errors: real.map((each) => ({ line: each.loc.line, reason: reasonOf(each), key: each.reasonCode })),
    };
  } catch (thrown) {
    const error = thrown as BabelError;
    if (!error.loc) throw thrown;
    const { line, index } = error.loc;
    if (index < text.trimEnd().length) return { errors: [{ line, reason: reasonOf(error) }] };
    const reason = "the code ends before all that it opened is closed";
    return { errors: [{ line, within: [options.startLine ?? 1, line], reason }] };
  }
}
