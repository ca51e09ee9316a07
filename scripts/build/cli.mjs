import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { tsImport } from "tsx/esm/api";
import { runNode } from "../run-program.mjs";
import { filesUnder } from "./hash-sources.mjs";
import { buildParsers } from "./parsers.mjs";
import { buildPlugins } from "./plugins.mjs";

const LIBRARY = { index: "lib/index.ts", "index-node": "lib/index-node.ts", record: "lib/record.ts" };
/** The scripts that lib/system/thread.ts starts. */
export const THREADS = {
  "file-finder": "lib/find/finder-main.ts",
  "import-recorder": "lib/agents/import/recorder-main.ts",
  "index-helper": "lib/trace-index/indexer/helper-main.ts",
  "large-runs": "lib/session/large-steps-main.ts",
};
/** The scripts that the launcher runs with cached bytecode, and the commands in each. train-scripts.mjs runs them. */
const SCRIPTS = { apply: ["apply"], run: ["run"], inspect: ["traces", "report", "sessions"] };
const RELATIVE_IMPORT = /(from |import\()"(\.[^"]*)"/g;

// Bundled CommonJS packages call require(), which an ES module lacks.
const REQUIRE =
  'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);';

/**
 * For a module that someone waits for. `require` loads it sooner than `import` would.
 * @type {import("esbuild").BuildOptions}
 */
const AS_COMMONJS = { format: "cjs", splitting: false, outExtension: {} };

/**
 * A script whose value is a function, for lib/cli/launch.ts. V8 can keep the bytecode of a script, but not of a module.
 * @type {import("esbuild").BuildOptions}
 */
const AS_ONE_FUNCTION = {
  ...AS_COMMONJS,
  supported: { "dynamic-import": false },
  define: { "import.meta.url": "ownUrl" },
  banner: { js: '(function (require, ownUrl) { "use strict"; const module = {};' },
  footer: { js: "return module.exports; })" },
};

const NAMED_CJS = { outExtension: { ".js": ".cjs" } };

/** CommonJS has no `import.meta`. */
const WITH_OWN_URL = {
  define: { "import.meta.url": "ownUrl" },
  banner: { js: '"use strict"; const ownUrl = require("node:url").pathToFileURL(__filename).href;' },
};

/**
 * Leaves the code of all other commands out of a script, with the readers of logs that only `import` loads. Those
 * commands stay in its help, and the launcher sends none of them to it.
 * @param {string[]} commands
 * @returns {import("esbuild").Plugin}
 */
function onlyCommands(commands) {
  return {
    name: "only-commands",
    setup(bundler) {
      bundler.onResolve({ filter: /^\.\/(commands\/|read-log$)/ }, (imported) => {
        const isOthers = imported.kind === "dynamic-import" && !commands.includes(path.basename(imported.path));
        return isOthers ? { external: true } : null;
      });
    },
  };
}

/**
 * Bundles entry points into dist/. Each `import()` becomes a chunk, so a command loads only its own code.
 * @param {Record<string, string>} entries Sources by the name of their output.
 * @param {import("esbuild").BuildOptions} options
 * @returns {Promise<void>}
 */
async function bundle(entries, options) {
  await build({
    entryPoints: entries,
    outdir: "dist",
    chunkNames: "chunks/[name]-[hash]",
    bundle: true,
    splitting: true,
    format: "esm",
    outExtension: { ".js": ".mjs" },
    platform: "node",
    target: "node20",
    logLevel: "warning",
    ...options,
  });
}

/**
 * Writes the library's declarations to dist/types.
 * @returns {void}
 */
function declareLibrary() {
  const compilerOptions = {
    noEmit: false,
    noCheck: true,
    incremental: false,
    declaration: true,
    emitDeclarationOnly: true,
    rootDir: "../lib",
    outDir: "types",
  };
  const files = Object.values(LIBRARY).map((source) => `../${source}`);
  const project = "dist/tsconfig.json";
  fs.writeFileSync(project, JSON.stringify({ extends: "../tsconfig.json", compilerOptions, include: [], files }));
  runNode(["node_modules/typescript/bin/tsc", "--project", project]);
  fs.rmSync(project);
  fs.writeFileSync("dist/types/package.json", '{ "type": "module" }\n');
  // A consumer that resolves modules as Node does needs the extensions that our sources leave out.
  for (const file of filesUnder("dist/types")) {
    const withExtensions = fs.readFileSync(file, "utf8").replace(RELATIVE_IMPORT, (_, opening, specifier) => {
      const isFile = fs.existsSync(`${path.join(path.dirname(file), specifier)}.d.ts`);
      return `${opening}"${specifier}${isFile ? "" : "/index"}.js"`;
    });
    fs.writeFileSync(file, withExtensions);
  }
}

/** @type {import("../build.mjs").Part} */
export const cliPart = {
  sources: [
    "lib",
    "prisma",
    "package.json",
    "package-lock.json",
    "scripts/build/cli.mjs",
    "scripts/build/parsers.mjs",
    "scripts/build/plugins.mjs",
    "scripts/build/train-scripts.mjs",
  ],
  output: "dist",
  needsPrisma: true,
  async build() {
    fs.rmSync("dist", { recursive: true, force: true });
    const native = ["libsql", "@libsql/client"];
    const program = {
      external: ["next", ...native],
      banner: { js: REQUIRE },
      minifyWhitespace: true,
      minifySyntax: true,
      lineLimit: 200,
    };
    /** @type {typeof import("../../lib/agents/hook/setup")} */
    const { payloadFilters } = await tsImport("../../lib/agents/hook/setup.ts", import.meta.url);
    const scripts = Object.entries(SCRIPTS);
    const scriptOfCommand = scripts.flatMap(([name, commands]) => commands.map((command) => [command, name]));
    const define = {
      PAYLOAD_FILTERS: JSON.stringify(payloadFilters()),
      SCRIPT_OF_COMMAND: JSON.stringify(Object.fromEntries(scriptOfCommand)),
    };
    // `run` waits for the finder, so train-scripts.mjs gives it bytecode too, and writes the .cjs that starts it.
    const { "file-finder": finder, ...otherThreads } = THREADS;
    await buildParsers();
    await Promise.all([
      buildPlugins(),
      bundle({ papayu: "lib/cli/launch.ts" }, { ...AS_COMMONJS, bundle: false, define }),
      bundle({ main: "lib/cli/main.ts" }, program),
      bundle({ journal: "lib/agents/hook/journal.ts" }, { ...AS_COMMONJS, ...NAMED_CJS }),
      bundle({ "file-finder": finder, hook: "lib/cli/commands/hook.ts" }, { ...program, ...AS_ONE_FUNCTION }),
      bundle(otherThreads, { ...program, ...AS_COMMONJS, ...WITH_OWN_URL, ...NAMED_CJS }),
      ...scripts.map(([name, commands]) =>
        bundle({ [name]: "lib/cli/main.ts" }, { ...program, ...AS_ONE_FUNCTION, plugins: [onlyCommands(commands)] }),
      ),
      bundle({ indexer: "lib/trace-index/indexer/indexer-main.ts" }, program),
      bundle(LIBRARY, { external: ["zod", ...native] }),
    ]);
    // So that Node starts the launcher without its loader of modules. Those are named .mjs.
    fs.writeFileSync("dist/package.json", '{ "type": "commonjs" }\n');
    fs.chmodSync("dist/papayu.js", 0o755);
    execFileSync(process.execPath, ["scripts/build/train-scripts.mjs"], { stdio: "pipe" });
    declareLibrary();
  },
};
