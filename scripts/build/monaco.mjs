import fs from "node:fs";
import { build } from "esbuild";

const OUTPUT = "public/monaco";

/**
 * Monaco is bundled apart from the app: it would add most of a minute to each Next build, and it seldom changes.
 * @type {import("../build.mjs").Part}
 */
export const monacoPart = {
  sources: ["scripts/build/monaco.mjs", "scripts/build/monaco-entry.mjs", "node_modules/monaco-editor/package.json"],
  output: OUTPUT,
  needsPrisma: false,
  async build() {
    fs.rmSync(OUTPUT, { recursive: true, force: true });
    await build({
      entryPoints: {
        monaco: "scripts/build/monaco-entry.mjs",
        "editor.worker": "monaco-editor/editor/editor.worker",
        "json.worker": "monaco-editor/languages/features/json/json.worker",
      },
      outdir: OUTPUT,
      chunkNames: "chunks/[name]-[hash]",
      loader: { ".ttf": "file" },
      bundle: true,
      splitting: true,
      format: "esm",
      minify: true,
      logLevel: "error",
    });
    // A chunk's styles are in monaco.css already.
    for (const name of fs.readdirSync(`${OUTPUT}/chunks`)) {
      if (name.endsWith(".css")) fs.rmSync(`${OUTPUT}/chunks/${name}`);
    }
    for (const name of ["LICENSE", "ThirdPartyNotices.txt"]) {
      fs.copyFileSync(`node_modules/monaco-editor/${name}`, `${OUTPUT}/${name}`);
    }
  },
};
