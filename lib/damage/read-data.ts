// JSON and YAML. In both, a key that an object has twice is a second definition.
import { isBlank, lineAt } from "../engine/text/lines";
import { loadLibrary } from "./load-parsers";
import type { Duplicate, ParseResult, SyntaxFault } from "./parse-result";

/** Keys that are repeated on purpose: a comment in JSON, and a merge in YAML. */
const REPEATABLE_KEY = /^(?:\/\/|#|[_$]*comment$|<<$|$)/;
/** A tag of Helm or Jinja, which makes a template of the file. GitHub's `${{ }}` is plain YAML. */
const TEMPLATE_TAG = /^\s*(?:\{\{|\{%|<%)|[:-] +(?:\{\{|\{%)/m;
/** Finding a line costs a pass over the text. */
const MAX_DUPLICATES = 200;
const MAX_SHALLOW_LINES = 50;

export function readJson(text: string, { allowsComments }: { allowsComments: boolean }): ParseResult {
  const { visit, printParseErrorCode } = loadLibrary("jsonc-parser");
  const objects: Map<string, number>[] = [];
  const duplicates: Duplicate[] = [];
  const faults: SyntaxFault[] = [];
  visit(
    text,
    {
      onObjectBegin: () => void objects.push(new Map()),
      onObjectEnd: () => void objects.pop(),
      onObjectProperty(name, _offset, _length, row) {
        const first_line = objects.at(-1)?.get(name);
        if (first_line === undefined) objects.at(-1)?.set(name, row + 1);
        else if (!REPEATABLE_KEY.test(name)) duplicates.push({ name, line: row + 1, first_line });
      },
      onError(code, _offset, _length, row) {
        faults[0] ??= {
          line: row + 1,
          reason: printParseErrorCode(code)
            .replace(/\B[A-Z]/g, " $&")
            .toLowerCase(),
        };
      },
    },
    { disallowComments: !allowsComments, allowTrailingComma: allowsComments, allowEmptyContent: allowsComments },
  );
  return faults[0] ? { fault: faults[0] } : { duplicates };
}

export function readJsonLines(text: string): ParseResult {
  for (const [index, line] of text.split("\n").entries()) {
    const reading = isBlank(line) ? null : readJson(line, { allowsComments: false });
    if (reading && "fault" in reading) return { fault: { ...reading.fault, line: index + 1 } };
  }
  return { duplicates: [] };
}

export function readYaml(text: string): ParseResult | null {
  const { YAMLException } = loadLibrary("js-yaml");
  const lines = text.split("\n");
  let fault: SyntaxFault | undefined;
  for (let tries = 0; ; tries += 1) {
    try {
      return { duplicates: duplicateYamlKeys(lines.join("\n")) };
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      if (TEMPLATE_TAG.test(text)) return null;
      const row = error.mark?.line ?? 0;
      const isShallow = error.reason === "deficient indentation";
      fault ??= { line: row + 1, reason: isShallow ? "a bracket or a quote above is still open" : error.reason };
      if (!isShallow || tries === MAX_SHALLOW_LINES) return { fault };
      // The standard wants a bracket's or a quote's later lines indented, and the parsers that people use do not.
      lines[row] = `${" ".repeat(80)}${lines[row]}`;
    }
  }
}

function duplicateYamlKeys(text: string): Duplicate[] {
  const { parseEvents, getScalarValue, EVENT_ID } = loadLibrary("js-yaml");
  const open: { keys: Map<string, number> | null; items: number }[] = [];
  const duplicates: Duplicate[] = [];
  for (const event of parseEvents(text, {})) {
    if (event.type === EVENT_ID.POP) {
      open.pop();
      continue;
    }
    const parent = open.at(-1);
    if (parent?.keys && parent.items % 2 === 0 && event.type === EVENT_ID.SCALAR) {
      const name = getScalarValue(text, event);
      const first = parent.keys.get(name);
      if (first === undefined) parent.keys.set(name, event.valueStart);
      else if (!REPEATABLE_KEY.test(name) && duplicates.length < MAX_DUPLICATES) {
        duplicates.push({ name, line: lineAt(text, event.valueStart), first_line: lineAt(text, first) });
      }
    }
    if (parent) parent.items += 1;
    if (event.type !== EVENT_ID.SCALAR && event.type !== EVENT_ID.ALIAS) {
      open.push({ keys: event.type === EVENT_ID.MAPPING ? new Map() : null, items: 0 });
    }
  }
  return TEMPLATE_TAG.test(text) ? [] : duplicates;
}
