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
 * @returns {Promise<void>}
 */
export async function buildParsers() {
  fs.mkdirSync(OUTPUT, { recursive: true });
  const runtime = fs.readFileSync(`${RUNTIME}/web-tree-sitter.cjs`, "utf8");
  fs.writeFileSync(`${OUTPUT}/web-tree-sitter.cjs`, (await transform(runtime, { minify: true })).code);
  fs.copyFileSync(`${RUNTIME}/web-tree-sitter.wasm`, `${OUTPUT}/web-tree-sitter.wasm`);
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
