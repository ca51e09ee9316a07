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

/**
 * How long WebAssembly runs before V8 optimises it. Node can't exit until that is done, and it takes longer than parsing
 * a file: for a grammar's lexer, which is one huge function, it takes seconds. `usual` is Node 20's own figure.
 */
const TIERING_BUDGETS = { usual: 1_800_000, runtime: 200_000_000, grammar: 2 ** 31 - 1 };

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
  if (!shared.papayuParsers) {
    // The build has made this call synchronous.
    void compiling("runtime", () => Parser.init({ wasmBinary: fs.readFileSync(fileOf("web-tree-sitter.wasm")) }));
    shared.papayuParsers = new Map();
  }
  const bytes = brotliDecompressSync(fs.readFileSync(fileOf(`tree-sitter-${grammar}.wasm.br`)), { chunkSize: 1 << 23 });
  const parser = new Parser().setLanguage(compiling("grammar", () => Language.loadSync(new WebAssembly.Module(bytes))));
  shared.papayuParsers.set(grammar, parser);
  return parser;
}

/** A module keeps the budget that it was compiled under, so the rest of the process is not affected. */
function compiling<Loaded>(what: "runtime" | "grammar", load: () => Loaded): Loaded {
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  setFlagsFromString(`--wasm-tiering-budget=${TIERING_BUDGETS[what]}`);
  try {
    return load();
  } finally {
    setFlagsFromString(`--wasm-tiering-budget=${TIERING_BUDGETS.usual}`);
  }
}
