// Writes dist/parsers: what lib/damage loads when a file needs it.
import fs from "node:fs";
import v8 from "node:v8";
import vm from "node:vm";
import { build } from "esbuild";

const OUTPUT = "dist/parsers";
const RUFF = "@astral-sh/ruff-wasm-nodejs";
const PRISM = "@ruby/prism";
const GRAMMAR_PACKAGE = "@vscode/tree-sitter-wasm";
const GRAMMARS = ["c-sharp", "cpp", "go", "java", "php", "powershell", "rust"];

/** By the name of each script: its package, and the exports that are used. */
const LIBRARIES = {
  babel: ["@babel/parser", "parse"],
  "js-yaml": ["js-yaml", "parseEvents, getScalarValue, EVENT_ID, YAMLException"],
  "jsonc-parser": ["jsonc-parser", "visit, printParseErrorCode"],
  prism: [PRISM],
  ruff: [RUFF, "Workspace, PositionEncoding"],
  "smol-toml": ["smol-toml", "parse, TomlError"],
  unbash: ["unbash", "parse, forEachChild"],
};

/**
 * The entries of packages whose own can't be used. Prism's loads Node's WASI, which prints a warning.
 * @type {Record<string, string>}
 */
const ENTRIES = {
  prism: `export { parsePrism } from "${PRISM}/src/parsePrism.js";
    export { DefNode, StatementsNode } from "${PRISM}/src/nodes.js";`,
};

/**
 * Each script is one function, so that it can be run again, or in another context.
 * @type {import("esbuild").BuildOptions}
 */
const AS_ONE_FUNCTION = {
  format: "cjs",
  minify: true,
  logLevel: "warning",
  banner: { js: "(function (module, exports, require, __dirname) {" },
  footer: { js: "})" },
};

/**
 * Compiling a parser takes longer than parsing a usual file, so its bytecode is kept beside it.
 * @param {string} name
 * @param {(library: { parse: Function }) => void} [trial] What this runs is compiled; without it, all is.
 * @returns {void}
 */
function keepBytecode(name, trial) {
  if (!trial) v8.setFlagsFromString("--no-lazy");
  const script = new vm.Script(fs.readFileSync(`${OUTPUT}/${name}.js`, "utf8"));
  // V8 takes bytecode only under the flags that it was saved with.
  v8.setFlagsFromString("--lazy");
  if (trial) {
    const loaded = { exports: /** @type {{ parse: Function }} */ ({}) };
    script.runInThisContext()(loaded, loaded.exports);
    trial(loaded.exports);
  }
  fs.writeFileSync(`${OUTPUT}/${name}.bytecode`, script.createCachedData());
}

/**
 * @param {string} name
 * @returns {string}
 */
function licenceOf(name) {
  const file = fs.readdirSync(`node_modules/${name}`).find((each) => each.startsWith("LICENSE"));
  const { license, author } = JSON.parse(fs.readFileSync(`node_modules/${name}/package.json`, "utf8"));
  if (!file) return `${name}\n\n${license} licence. Copyright ${author}.`;
  return `${name}\n\n${fs.readFileSync(`node_modules/${name}/${file}`, "utf8")}`;
}

/**
 * @returns {Promise<void>}
 */
export async function buildParsers() {
  for (const [script, [name, exports]] of Object.entries(LIBRARIES)) {
    const stdin = { contents: ENTRIES[script] ?? `export { ${exports} } from "${name}";`, resolveDir: "." };
    await build({ ...AS_ONE_FUNCTION, stdin, bundle: true, external: ["fs"], outfile: `${OUTPUT}/${script}.js` });
  }
  const runtime = "node_modules/web-tree-sitter/web-tree-sitter";
  await build({ ...AS_ONE_FUNCTION, entryPoints: [`${runtime}.cjs`], outfile: `${OUTPUT}/web-tree-sitter.js` });
  keepBytecode("babel", ({ parse }) => {
    for (const file of ["lib/damage/load-parsers.ts", "lib/engine/edit/edited-file.ts"]) {
      parse(fs.readFileSync(file, "utf8"), { sourceType: "module", plugins: ["typescript", "jsx"] });
    }
  });
  for (const name of ["prism", "unbash", "web-tree-sitter"]) keepBytecode(name);
  fs.copyFileSync(`${runtime}.wasm`, `${OUTPUT}/web-tree-sitter.wasm`);
  fs.copyFileSync(`node_modules/${RUFF}/ruff_wasm_bg.wasm`, `${OUTPUT}/ruff_wasm_bg.wasm`);
  fs.copyFileSync(`node_modules/${PRISM}/src/prism.wasm`, `${OUTPUT}/prism.wasm`);
  for (const file of GRAMMARS.map((grammar) => `tree-sitter-${grammar}.wasm`)) {
    fs.copyFileSync(`node_modules/${GRAMMAR_PACKAGE}/wasm/${file}`, `${OUTPUT}/${file}`);
  }
  const packages = [...Object.values(LIBRARIES).map(([name = ""]) => name), "web-tree-sitter", GRAMMAR_PACKAGE];
  fs.writeFileSync(`${OUTPUT}/LICENSES.txt`, packages.map(licenceOf).join("\n\n"));
}
