// The parsers lie in dist/parsers (scripts/build/parsers.mjs), and each is loaded when the first file needs it.
import fs from "node:fs";
import path from "node:path";
import vm from "node:vm";
import type { Parser } from "web-tree-sitter";
import { packageRoot } from "../system/package-root";

interface Libraries {
  "js-yaml": Pick<typeof import("js-yaml"), "parseEvents" | "getScalarValue" | "EVENT_ID" | "YAMLException">;
  "jsonc-parser": Pick<typeof import("jsonc-parser"), "visit" | "printParseErrorCode">;
}

type TreeSitter = typeof import("web-tree-sitter");

/**
 * How long WebAssembly runs before V8 optimises it. Node can't exit until that is done, and it takes longer than parsing
 * a file: for a grammar's lexer, which is one huge function, it takes seconds. `usual` is Node 20's own figure.
 */
const TIERING_BUDGETS = { usual: 1_800_000, runtime: 200_000_000, grammar: 2 ** 31 - 1 };

// Next has a copy of this module for each route, and they share one runtime.
const shared = globalThis as { papayuTreeSitter?: { runtime: TreeSitter; parsers: Map<string, Parser> } };

const fileOf = (name: string): string => path.join(/* turbopackIgnore: true */ packageRoot(), "dist", "parsers", name);

export function loadLibrary<Name extends keyof Libraries>(name: Name): Libraries[Name] {
  const file = fileOf(`${name}.cjs`);
  return process.getBuiltinModule("node:module").createRequire(file)(file);
}

/** The tree-sitter parser for a grammar, such as `go`. */
export function parserFor(grammar: string): Parser {
  shared.papayuTreeSitter ??= { runtime: startTreeSitter(), parsers: new Map() };
  const { runtime, parsers } = shared.papayuTreeSitter;
  const known = parsers.get(grammar);
  if (known) return known;

  const { brotliDecompressSync } = process.getBuiltinModule("node:zlib");
  const bytes = brotliDecompressSync(fs.readFileSync(fileOf(`tree-sitter-${grammar}.wasm.br`)), { chunkSize: 1 << 23 });
  const parser = new runtime.Parser().setLanguage(runtime.Language.loadSync(compile("grammar", bytes)));
  parsers.set(grammar, parser);
  return parser;
}

/**
 * A replay and `recordEdit` are synchronous, and so is all of web-tree-sitter but `Parser.init`. It is therefore loaded
 * in a context with a promise queue of its own, which runs to its end whenever a script has run there.
 */
function startTreeSitter(): TreeSitter {
  const context = vm.createContext(
    { console, performance, TextDecoder, WebAssembly },
    { microtaskMode: "afterEvaluate" },
  );
  const loaded = { exports: {} as TreeSitter };
  const source = fs.readFileSync(fileOf("web-tree-sitter.cjs"), "utf8");
  vm.compileFunction(source, ["module", "exports"], { parsingContext: context })(loaded, loaded.exports);
  const module = compile("runtime", fs.readFileSync(fileOf("web-tree-sitter.wasm")));
  void loaded.exports.Parser.init({
    locateFile: fileOf,
    instantiateWasm: (imports: WebAssembly.Imports, receive: (...made: unknown[]) => void) =>
      receive(new WebAssembly.Instance(module, imports), module),
  });
  vm.runInContext("", context);
  return loaded.exports;
}

/** A module keeps the budget that it was compiled under, so the rest of the process is not affected. */
function compile(what: keyof typeof TIERING_BUDGETS, bytes: BufferSource): WebAssembly.Module {
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  setFlagsFromString(`--wasm-tiering-budget=${TIERING_BUDGETS[what]}`);
  try {
    return new WebAssembly.Module(bytes);
  } finally {
    setFlagsFromString(`--wasm-tiering-budget=${TIERING_BUDGETS.usual}`);
  }
}
