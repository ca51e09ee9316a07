import fs from "node:fs";

const NAMESPACE = "lean-package";

/**
 * Code for a `require` that looks from an installed package. `require.resolve` would load Node's resolver of ES modules.
 * @param {string} name
 * @returns {string}
 */
function requireFrom(name) {
  const [fs, module] = ["fs", "module"].map((builtin) => `process.getBuiltinModule("node:${builtin}")`);
  const places = `${module}.createRequire(ownUrl).resolve.paths("${name}").map((at) => at + "/${name}/package.json")`;
  return `${module}.createRequire(${fs}.realpathSync.native(${places}.find(${fs}.existsSync)))`;
}

/**
 * @param {string} parser
 * @returns {string}
 */
function returningBundled(parser) {
  return `if (name === "${parser}") return require("../../dist/parsers/${parser}.cjs");`;
}

/**
 * The edits that let the loaders of native modules run from inside a bundle. Each still loads the binary of its
 * installed package, so package.json pins those to the versions that are bundled.
 * @type {[file: RegExp, from: string, to: string][]}
 */
const EDITS = [
  [/[\\/]libsql[\\/]index\.js$/, "require(`@libsql/", `${requireFrom("libsql")}(\`@libsql/`],
  // A whole process report only tells glibc from musl here. Without one, libsql asks detect-libc, which is quick.
  [/[\\/]@neon-rs[\\/]load[\\/]dist[\\/]index\.js$/, "process.report?.getReport()", "null"],
  [
    /[\\/]@napi-rs[\\/]xattr[\\/]index\.js$/,
    "const { createRequire } = require('node:module')\nrequire = createRequire(__filename)",
    `var require = ${requireFrom("@napi-rs/xattr")}`,
  ],
  [/[\\/]lib[\\/]system[\\/]attributes\.ts$/, 'createRequire(path.join(packageRoot(), "package.json"))', "require"],
  // Inside the bundle, these two small parsers get its bytecode.
  [
    /[\\/]lib[\\/]damage[\\/]load-parsers\.ts$/,
    "const file = fileOf(",
    `${["js-yaml", "jsonc-parser"].map(returningBundled).join("")}const file = fileOf(`,
  ],
];

/**
 * Packages that fill large tables as they load, each with the one function that we import and `apply` seldom calls.
 * @type {Record<string, string>}
 */
const ON_DEMAND = { chardet: "analyse", "@noble/hashes/sha2.js": "sha256" };

/**
 * Takes about a sixth off the time of `papayu apply`.
 * @type {import("esbuild").Plugin}
 */
export const leanPackages = {
  name: NAMESPACE,
  setup(build) {
    for (const [filter, from, to] of EDITS) {
      build.onLoad({ filter }, ({ path }) => {
        const source = fs.readFileSync(path, "utf8");
        if (source.split(from).length !== 2) throw new Error(`${path} has changed: "${from}" is not in it once.`);
        return { contents: source.replace(from, to), loader: "default" };
      });
    }
    build.onResolve({ filter: /^(chardet|@noble)/ }, ({ path, kind }) =>
      kind === "import-statement" && path in ON_DEMAND ? { path, namespace: NAMESPACE } : null,
    );
    build.onLoad({ filter: /./, namespace: NAMESPACE }, ({ path }) => ({
      contents: `export const ${ON_DEMAND[path]} = (...given) => require("${path}").${ON_DEMAND[path]}(...given);`,
      resolveDir: ".",
    }));
  },
};
