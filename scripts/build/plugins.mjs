// Writes dist/plugins/AGENT: the hook and the MCP server, in the form that each agent's own command installs.
import fs from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { tsImport } from "tsx/esm/api";

/** @returns {Promise<void>} */
export async function buildPlugins() {
  /** @type {typeof import("../../lib/agents/table")} */
  const { AGENTS } = await tsImport("../../lib/agents/table.ts", import.meta.url);
  /** @type {typeof import("../../lib/agents/hook/setup")} */
  const { hookSettingsOf } = await tsImport("../../lib/agents/hook/setup.ts", import.meta.url);
  const { version } = JSON.parse(fs.readFileSync("package.json", "utf8"));
  const description = "Tells the model why an edit missed or what it broke, and records each edit as a trace.";
  for (const { name, hook } of AGENTS) {
    if (!hook) continue;
    const outfile = `dist/plugins/${name}/papayu.cjs`;
    const define = { INSTALL_RECORD: JSON.stringify(hook.plugin.record) };
    const entryPoints = ["lib/agents/hook/plugin-main.ts"];
    await build({ entryPoints, outfile, define, format: "cjs", platform: "node", minify: true, logLevel: "warning" });
    const files = hook.plugin.files({
      about: { name: "papayu", version, description },
      hooksFor: (command) => hookSettingsOf(hook, command),
      script: fs.readFileSync(outfile, "utf8"),
    });
    for (const [file, content] of Object.entries(files)) {
      const target = path.join(path.dirname(outfile), file);
      fs.mkdirSync(path.dirname(target), { recursive: true });
      fs.writeFileSync(target, `${JSON.stringify(content, null, 2)}\n`);
    }
  }
}
