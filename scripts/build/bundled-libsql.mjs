import fs from "node:fs";

/**
 * By file, the edits that let a loader run from inside a bundle.
 * @type {[file: RegExp, from: string, to: string][]}
 */
const EDITS = [
  // The binary is still the one that the installed libsql would load, so package.json pins its version.
  [
    /[\\/]libsql[\\/]index\.js$/,
    "return require(`@libsql/",
    'return process.getBuiltinModule("node:module").createRequire(require.resolve("libsql"))(`@libsql/',
  ],
  // A whole process report only tells glibc from musl here. Without one, libsql asks detect-libc, which is quick.
  [/[\\/]@neon-rs[\\/]load[\\/]dist[\\/]index\.js$/, "process.report?.getReport()", "null"],
];

/**
 * Bundles libsql's JavaScript, which takes a tenth off the time of `papayu apply`.
 * @type {import("esbuild").Plugin}
 */
export const bundledLibsql = {
  name: "bundled-libsql",
  setup(build) {
    build.onResolve({ filter: /^libsql$/ }, ({ kind }) => (kind === "require-resolve" ? { external: true } : null));
    for (const [filter, from, to] of EDITS) {
      build.onLoad({ filter }, ({ path }) => {
        const source = fs.readFileSync(path, "utf8");
        if (source.split(from).length !== 2) throw new Error(`${path} has changed: "${from}" is not in it once.`);
        return { contents: source.replace(from, to) };
      });
    }
  },
};
