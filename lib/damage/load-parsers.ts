// The parsers lie in dist/parsers (scripts/build/parsers.mjs), and each is loaded when the first file needs it.
import fs from "node:fs";
import path from "node:path";
import type { Parser } from "web-tree-sitter";
import { packageRoot } from "../system/package-root";

interface Libraries {
  "js-yaml": Pick<typeof import("js-yaml"), "parseEvents" | "getScalarValue" | "EVENT_ID" | "YAMLException">;
  "jsonc-parser": Pick<typeof import("jsonc-parser"), "visit" | "printParseErrorCode">;
  "web-tree-sitter": typeof import("web-tree-sitter");
}

/** How much WebAssembly may run before V8 optimises it: Node 20's own figure, and the most that V8 takes. */
const USUAL_TIERING_BUDGET = 1_800_000;
const LARGEST_TIERING_BUDGET = 2 ** 31 - 1;

// Node keeps one copy of the runtime for all of Next's copies of this module, and it may be started only once.
const shared = globalThis as { papayuParsers?: Map<string, Parser> };

const fileOf = (name: string): string => path.join(/* turbopackIgnore: true */ packageRoot(), "dist", "parsers", name);

export function loadLibrary<Name extends keyof Libraries>(name: Name): Libraries[Name] {
  const file = fileOf(`${name}.cjs`);
  return process.getBuiltinModule("node:module").createRequire(file)(file);
}

/** The tree-sitter parser for a grammar, such as `python`. */
export function parserFor(grammar: string): Parser {
  const known = shared.papayuParsers?.get(grammar);
  if (known) return known;

  const { Language, Parser } = loadLibrary("web-tree-sitter");
  const { brotliDecompressSync } = process.getBuiltinModule("node:zlib");
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  if (!shared.papayuParsers) {
    // The build has made this call synchronous.
    void Parser.init({ wasmBinary: fs.readFileSync(fileOf("web-tree-sitter.wasm")) });
    shared.papayuParsers = new Map();
  }
  const packed = fs.readFileSync(fileOf(`tree-sitter-${grammar}.wasm.br`));
  const compiled = new WebAssembly.Module(brotliDecompressSync(packed, { chunkSize: 1 << 20 }));
  // A grammar's lexer is one huge function. V8 takes seconds to optimise it, and Node can't exit until that is done.
  setFlagsFromString(`--wasm-tiering-budget=${LARGEST_TIERING_BUDGET}`);
  try {
    const parser = new Parser().setLanguage(Language.loadSync(compiled));
    shared.papayuParsers.set(grammar, parser);
    return parser;
  } finally {
    setFlagsFromString(`--wasm-tiering-budget=${USUAL_TIERING_BUDGET}`);
  }
}
