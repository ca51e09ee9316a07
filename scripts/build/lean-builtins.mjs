const NAMESPACE = "lean-builtin";

/**
 * A module that stands in for one of Node's. What it does not use is shaken out.
 * @param {string} name
 * @returns {string}
 */
function standInFor(name) {
  const load = `process.getBuiltinModule("${name}")`;
  // Commander and detect-libc import it for cases that seldom or never arise.
  if (name.endsWith("child_process")) return `module.exports = new Proxy({}, { get: (_, key) => ${load}[key] });`;
  const named = Object.keys(process.getBuiltinModule(name) ?? {}).map(
    (key) => `export const ${key} = /* @__PURE__ */ Reflect.get(whole, "${key}");`,
  );
  return [`const whole = ${load};`, "export default whole;", ...named].join("\n");
}

/**
 * Takes at least a twentieth off the time of `papayu apply`. In CommonJS, esbuild copies all of `fs` and `path` for
 * each file that imports them, and `child_process` brings sockets with it.
 * @type {import("esbuild").Plugin}
 */
export const leanBuiltins = {
  name: NAMESPACE,
  setup(build) {
    build.onResolve({ filter: /^(node:(fs|path)|(node:)?child_process)$/ }, ({ path, kind }) =>
      (kind === "require-call") === path.endsWith("child_process") ? { path, namespace: NAMESPACE } : null,
    );
    build.onLoad({ filter: /./, namespace: NAMESPACE }, ({ path }) => ({ contents: standInFor(path) }));
  },
};
