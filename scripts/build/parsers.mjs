// Writes dist/parsers: what lib/damage loads when a file needs it. The grammars take 21 MB as they come, and 1 MB here.
import fs from "node:fs";
import path from "node:path";
import zlib from "node:zlib";
import { build, transform } from "esbuild";

const OUTPUT = "dist/parsers";
const RUNTIME = "node_modules/web-tree-sitter";
const GRAMMARS = "node_modules/@vscode/tree-sitter-wasm";
const LICENCES = [
  `${RUNTIME}/LICENSE`,
  `${GRAMMARS}/LICENSE`,
  "node_modules/js-yaml/LICENSE",
  "node_modules/jsonc-parser/LICENSE.md",
];

/**
 * A run, a replay and `recordEdit` are synchronous, and so is all of web-tree-sitter but `Parser.init`. That only waits
 * for its WebAssembly, which Node can compile on the spot. These edits take the waiting out.
 * @type {[waiting: string, direct: string][]}
 */
const WITHOUT_WAITING = [
  ["static async init(", "static init("],
  ["await initializeBinding(", "initializeBinding("],
  ["async function initializeBinding(", "function initializeBinding("],
  ["??= await (0, import_web_tree_sitter.default)(", "??= (0, import_web_tree_sitter.default)("],
  ["return async function(moduleArg", "return function(moduleArg"],
  ["await createWasm()", "createWasm()"],
  ["async function createWasm(", "function createWasm("],
  [
    "var result = await instantiateAsync(wasmBinary, wasmBinaryFile, info2);",
    "var module = new WebAssembly.Module(wasmBinary), result = { module, instance: new WebAssembly.Instance(module, info2) };",
  ],
];

/**
 * @returns {Promise<void>}
 */
async function writeRuntime() {
  let source = fs.readFileSync(`${RUNTIME}/web-tree-sitter.cjs`, "utf8");
  for (const [waiting, direct] of WITHOUT_WAITING) {
    if (source.split(waiting).length !== 2)
      throw new Error(`web-tree-sitter has changed: "${waiting}" is not in it once.`);
    source = source.replace(waiting, direct);
  }
  const { code } = await transform(source, { minifyWhitespace: true, minifySyntax: true });
  fs.writeFileSync(`${OUTPUT}/web-tree-sitter.cjs`, code);
  fs.copyFileSync(`${RUNTIME}/web-tree-sitter.wasm`, `${OUTPUT}/web-tree-sitter.wasm`);
}

/**
 * @returns {Promise<void>}
 */
export async function buildParsers() {
  fs.mkdirSync(OUTPUT, { recursive: true });
  await writeRuntime();
  for (const file of fs.readdirSync(`${GRAMMARS}/wasm`).filter((name) => /^tree-sitter-.+\.wasm$/.test(name))) {
    const params = { [zlib.constants.BROTLI_PARAM_QUALITY]: 5 };
    const packed = zlib.brotliCompressSync(fs.readFileSync(path.join(GRAMMARS, "wasm", file)), { params });
    fs.writeFileSync(`${OUTPUT}/${file}.br`, packed);
  }
  const wanted = {
    "js-yaml": "parseEvents, getScalarValue, EVENT_ID, YAMLException",
    "jsonc-parser": "visit, printParseErrorCode",
  };
  for (const [name, exports] of Object.entries(wanted)) {
    await build({
      stdin: { contents: `export { ${exports} } from "${name}";`, resolveDir: "." },
      outfile: `${OUTPUT}/${name}.cjs`,
      bundle: true,
      format: "cjs",
      minify: true,
      logLevel: "warning",
    });
  }
  fs.writeFileSync(`${OUTPUT}/LICENSES.txt`, LICENCES.map((file) => fs.readFileSync(file, "utf8")).join("\n\n"));
}
