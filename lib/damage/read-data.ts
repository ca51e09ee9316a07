// JSON, YAML, TOML and INI. In the first two, a key that an object has twice is a second definition.
import { isBlank, lineAt, lineCounter } from "../engine/text/lines";
import { loadLibrary } from "./load-parsers";
import { type Duplicate, define, type ParseError, type ParseResult } from "./parse-result";

/** Keys that are repeated on purpose: a comment in JSON, and a merge in YAML. */
const REPEATABLE_KEY = /^(?:\/\/|#|[_$]*comment$|<<$|$)/;
/** A template is no YAML until it is rendered. A tag inside a value is not enough to tell: it may be plain text. */
const TEMPLATE_FILE = /(?:^|\/)(?:templates\/|meta\.yaml$)/;
const HELM_TAG = /\{\{-?\s*(?:\$?\.(?:Values|Release|Chart)\b|include ")/;
const TAG_LINE = /^\s*\{\{|\{%|<%/;
const MAX_SHALLOW_LINES = 50;

export function parseJson(text: string, { allowsComments }: { allowsComments: boolean }): ParseResult {
  const { visit, printParseErrorCode } = loadLibrary("jsonc-parser");
  const objects: Map<string, number>[] = [];
  const duplicates: Duplicate[] = [];
  const faults: ParseError[] = [];
  visit(
    text,
    {
      onObjectBegin: () => void objects.push(new Map()),
      onObjectEnd: () => void objects.pop(),
      onObjectProperty(name, _offset, _length, row) {
        if (!REPEATABLE_KEY.test(name)) duplicates.push(...define(objects.at(-1) ?? new Map(), name, row + 1));
      },
      onError(code, _offset, _length, row) {
        const words = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&");
        faults[0] ??= { line: row + 1, reason: words.toLowerCase() };
      },
    },
    { disallowComments: !allowsComments, allowTrailingComma: allowsComments, allowEmptyContent: allowsComments },
  );
  return faults[0] ? { errors: faults } : { duplicates };
}

export function parseJsonLines(text: string): ParseResult {
  for (const [index, line] of text.split("\n").entries()) {
    const [error] = isBlank(line) ? [] : (parseJson(line, { allowsComments: false }).errors ?? []);
    if (error) return { errors: [{ ...error, line: index + 1 }] };
  }
  return {};
}

export function parseToml(text: string): ParseResult {
  const { parse, TomlError } = loadLibrary("smol-toml");
  try {
    parse(text, { integersAsBigInt: "asNeeded" });
    return {};
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    return { errors: [{ line: error.line, reason: /: (.*)/.exec(error.message)?.[1] ?? error.message }] };
  }
}

/** Dialects differ on all but the headings of sections. */
export function parseIni(text: string): ParseResult {
  const open = /^\[[^\],\n]+$/m.exec(text);
  return open ? { errors: [{ line: lineAt(text, open.index), reason: "missing `]`", key: open[0] }] } : {};
}

export function parseYaml(text: string, path: string): ParseResult {
  const mayBeTemplate = TEMPLATE_FILE.test(path) ? /\{[{%]/.test(text) : HELM_TAG.test(text.replace(/["'#].*/g, '"'));
  const { YAMLException } = loadLibrary("js-yaml");
  const lines = text.split("\n");
  let first: ParseError | undefined;
  for (let tries = 0; ; tries += 1) {
    try {
      return { ...readYaml(lines.join("\n")), mayBeTemplate };
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const row = error.mark?.line ?? 0;
      // The parser stumbles on a template's tag, or on the line after it.
      const near = lines.slice(0, row + 1).filter((line) => !/^\s*(?:#|$)/.test(line));
      const isAtTag = near.slice(-2).some((line) => TAG_LINE.test(line));
      const isShallow = error.reason === "deficient indentation";
      first ??= { line: row + 1, reason: isShallow ? "a bracket or a quote above is still open" : error.reason };
      if (!isShallow || tries === MAX_SHALLOW_LINES)
        return { errors: [first], mayBeTemplate: mayBeTemplate || isAtTag };
      // The standard wants a bracket's or a quote's later lines indented, and the parsers that people use do not.
      lines[row] = `${" ".repeat(80)}${lines[row]}`;
    }
  }
}

/** Finds what the grammar allows and no loader does: a key twice, and an alias with no anchor above it. */
function readYaml(text: string): ParseResult {
  const { parseEvents, getScalarValue, EVENT_ID } = loadLibrary("js-yaml");
  const open: { keys: Map<string, number> | null; items: number }[] = [];
  const duplicates: Duplicate[] = [];
  const [anchors, errors] = [new Set<string>(), [] as ParseError[]];
  const lineOf = lineCounter(text);
  for (const event of parseEvents(text, {})) {
    if (event.type === EVENT_ID.POP) {
      open.pop();
      continue;
    }
    const anchor = "anchorStart" in event && text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS && anchor && !anchors.has(anchor)) {
      errors.push({ line: lineOf(event.anchorStart), reason: `\`*${anchor}\` has no anchor`, key: anchor });
    }
    if (anchor) anchors.add(anchor);
    const parent = open.at(-1);
    if (parent?.keys && parent.items % 2 === 0 && event.type === EVENT_ID.SCALAR) {
      const name = getScalarValue(text, event);
      if (!REPEATABLE_KEY.test(name)) duplicates.push(...define(parent.keys, name, lineOf(event.valueStart)));
    }
    if (parent) parent.items += 1;
    if (event.type !== EVENT_ID.SCALAR && event.type !== EVENT_ID.ALIAS) {
      open.push({ keys: event.type === EVENT_ID.MAPPING ? new Map() : null, items: 0 });
    }
  }
  return { errors, duplicates };
}
