// Writes dist/parsers: what lib/damage loads when a file needs it.
import fs from "node:fs";
import zlib from "node:zlib";
import { build } from "esbuild";

const OUTPUT = "dist/parsers";
const RUFF = "@astral-sh/ruff-wasm-nodejs";
const GRAMMAR_PACKAGE = "@vscode/tree-sitter-wasm";
const GRAMMARS = ["bash", "c-sharp", "cpp", "go", "java", "php", "powershell", "ruby", "rust"];

/** By the name of each script: its package, and the exports that are used. */
const LIBRARIES = {
  babel: ["@babel/parser", "parse"],
  "js-yaml": ["js-yaml", "parseEvents, getScalarValue, EVENT_ID, YAMLException"],
  "jsonc-parser": ["jsonc-parser", "visit, printParseErrorCode"],
  ruff: [RUFF, "Workspace, PositionEncoding"],
  "smol-toml": ["smol-toml", "parse, TomlError"],
};

/**
 * @param {string} name
 * @returns {string}
 */
function licenceOf(name) {
  const file = fs.readdirSync(`node_modules/${name}`).find((each) => each.startsWith("LICENSE"));
  return `${name}\n\n${fs.readFileSync(`node_modules/${name}/${file}`, "utf8")}`;
}

/**
 * @returns {Promise<void>}
 */
export async function buildParsers() {
  /** @type {import("esbuild").BuildOptions} */
  const options = { format: "cjs", minify: true, logLevel: "warning" };
  for (const [script, [name, exports]] of Object.entries(LIBRARIES)) {
    const stdin = { contents: `export { ${exports} } from "${name}";`, resolveDir: "." };
    await build({ ...options, stdin, bundle: true, external: ["fs"], outfile: `${OUTPUT}/${script}.cjs` });
  }
  const runtime = "node_modules/web-tree-sitter/web-tree-sitter";
  await build({ ...options, entryPoints: [`${runtime}.cjs`], outfile: `${OUTPUT}/web-tree-sitter.cjs` });
  fs.copyFileSync(`${runtime}.wasm`, `${OUTPUT}/web-tree-sitter.wasm`);
  fs.copyFileSync(`node_modules/${RUFF}/ruff_wasm_bg.wasm`, `${OUTPUT}/ruff_wasm_bg.wasm`);
  // A grammar is mostly tables, which shrink to a twentieth.
  for (const file of GRAMMARS.map((grammar) => `tree-sitter-${grammar}.wasm`)) {
    const bytes = fs.readFileSync(`node_modules/${GRAMMAR_PACKAGE}/wasm/${file}`);
    const packed = zlib.brotliCompressSync(bytes, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 5 } });
    fs.writeFileSync(`${OUTPUT}/${file}.br`, packed);
  }
  const packages = [...Object.values(LIBRARIES).map(([name = ""]) => name), "web-tree-sitter", GRAMMAR_PACKAGE];
  fs.writeFileSync(`${OUTPUT}/LICENSES.txt`, packages.map(licenceOf).join("\n\n"));
}
