// The parsers lie in dist/parsers (scripts/build/parsers.mjs), and each is loaded when the first file needs it.
import fs from "node:fs";
import path from "node:path";
import vm from "node:vm";
import type { Diagnostic } from "@astral-sh/ruff-wasm-nodejs";
import type { Parser } from "web-tree-sitter";
import { packageRoot } from "../system/package-root";

interface Libraries {
  babel: Pick<typeof import("@babel/parser"), "parse">;
  "js-yaml": Pick<typeof import("js-yaml"), "parseEvents" | "getScalarValue" | "EVENT_ID" | "YAMLException">;
  "jsonc-parser": Pick<typeof import("jsonc-parser"), "visit" | "printParseErrorCode">;
  prism: typeof import("@ruby/prism/src/parsePrism.js") & typeof import("@ruby/prism/src/nodes.js");
  ruff: typeof import("@astral-sh/ruff-wasm-nodejs");
  "smol-toml": Pick<typeof import("smol-toml"), "parse" | "TomlError">;
  unbash: Pick<typeof import("unbash"), "parse" | "forEachChild">;
  "web-tree-sitter": typeof import("web-tree-sitter");
}

/**
 * When V8 optimises WebAssembly. Node can't exit until that is done, and it takes longer than parsing a file: for ruff, or
 * a grammar's lexer, which is one huge function, it takes seconds. `usual` is Node 20's own way. `--no-wasm-tier-up` has
 * to stay, as it is read at each function's first call; it affects only modules without dynamic tiering.
 */
const TIERING = {
  usual: "--wasm-dynamic-tiering --wasm-tiering-budget=1800000",
  runtime: "--wasm-tiering-budget=200000000",
  never: "--no-wasm-dynamic-tiering --no-wasm-tier-up",
};

/** WASI's `EBADF`. */
const BAD_FILE = 8;

// Next has a copy of this module for each route, and they share what is loaded.
const shared = globalThis as { papayuParsers?: Map<string, unknown> };

const fileOf = (name: string): string => path.join(/* turbopackIgnore: true */ packageRoot(), "dist", "parsers", name);

function once<Loaded>(key: string, load: () => Loaded): Loaded {
  shared.papayuParsers ??= new Map();
  if (!shared.papayuParsers.has(key)) shared.papayuParsers.set(key, load());
  return shared.papayuParsers.get(key) as Loaded;
}

/** Runs parsers, and throws once they have taken this long. It stops even a regular expression, or WebAssembly. */
export function withTimeLimit<Value>(timeout: number, work: () => Value): Value {
  const context = once("timer", () => vm.createContext());
  try {
    return vm.runInContext("work()", Object.assign(context, { work }), { timeout });
  } catch (error) {
    // A parser that was stopped halfway, or ran out of stack, is in no state to be used again.
    shared.papayuParsers = undefined;
    throw error;
  } finally {
    context.work = undefined;
  }
}

/** Unlike `require`, this keeps nothing that `withTimeLimit` can't drop. */
export function loadLibrary<Name extends keyof Libraries>(name: Name, context?: vm.Context): Libraries[Name] {
  return once(name, () => {
    const [filename, bytecode] = [fileOf(`${name}.js`), fileOf(`${name}.bytecode`)];
    const cachedData = fs.existsSync(bytecode) ? fs.readFileSync(bytecode) : undefined;
    const script = new vm.Script(fs.readFileSync(filename, "utf8"), { filename, cachedData });
    const loaded = { exports: {} as Libraries[Name] };
    const run = context ? script.runInContext(context) : script.runInThisContext();
    run(loaded, loaded.exports, process.getBuiltinModule, path.dirname(filename));
    return loaded.exports;
  });
}

/** ruff's `check`. The settings of the first call hold for all. */
export function pythonChecker(settings: object): (text: string) => Diagnostic[] {
  const workspace = once("python", () => {
    const { Workspace, PositionEncoding } = compiling("never", () => loadLibrary("ruff"));
    return new Workspace(settings, PositionEncoding.Utf8);
  });
  return (text) => workspace.check(text);
}

/** Prism's own loader is asynchronous, and warns of Node's WASI. Parsing makes no call to the system that matters. */
export function parseWithPrism(text: string): ReturnType<Libraries["prism"]["parsePrism"]> {
  const { parsePrism } = loadLibrary("prism");
  const prism = once("ruby", () => {
    const module = compiling("never", () => new WebAssembly.Module(fs.readFileSync(fileOf("prism.wasm"))));
    const calls = WebAssembly.Module.imports(module).map(({ name }) => [
      name,
      () => (name === "random_get" ? 0 : BAD_FILE),
    ]);
    const { exports } = new WebAssembly.Instance(module, { wasi_snapshot_preview1: Object.fromEntries(calls) });
    (exports._initialize as () => void)();
    return exports;
  });
  return parsePrism(prism, Buffer.from(text), { partial_script: true });
}

/** The tree-sitter parser for a grammar, such as `go`. */
export function parserFor(grammar: string): Parser {
  return once(`grammar ${grammar}`, () => {
    const { Language, Parser } = once("tree-sitter", startTreeSitter);
    const bytes = fs.readFileSync(fileOf(`tree-sitter-${grammar}.wasm`));
    return new Parser().setLanguage(Language.loadSync(compiling("never", () => new WebAssembly.Module(bytes))));
  });
}

/**
 * A replay and `recordEdit` are synchronous, and so is all of web-tree-sitter but `Parser.init`. It is therefore loaded
 * in a context with a promise queue of its own, which runs to its end whenever a script has run there.
 */
function startTreeSitter(): Libraries["web-tree-sitter"] {
  const context = vm.createContext(
    { console, performance, TextDecoder, WebAssembly },
    { microtaskMode: "afterEvaluate" },
  );
  const library = loadLibrary("web-tree-sitter", context);
  const module = compiling("runtime", () => new WebAssembly.Module(fs.readFileSync(fileOf("web-tree-sitter.wasm"))));
  void library.Parser.init({
    locateFile: fileOf,
    instantiateWasm: (imports: WebAssembly.Imports, receive: (...made: unknown[]) => void) =>
      receive(new WebAssembly.Instance(module, imports), module),
  });
  vm.runInContext("", context);
  return library;
}

/**
 * Also has each function checked only when it is first called, since most never are. A module keeps the tiering that it
 * was compiled under, so the rest of the process is not affected.
 */
function compiling<Loaded>(tiering: keyof typeof TIERING, load: () => Loaded): Loaded {
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  setFlagsFromString(`${TIERING[tiering]} --wasm-lazy-validation`);
  try {
    return load();
  } finally {
    setFlagsFromString(`${TIERING.usual} --no-wasm-lazy-validation`);
  }
}
