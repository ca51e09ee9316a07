import { readFileSync } from "node:fs";
import { answerHook } from "../../agents/hook/answer-hook";
import { hookSettingsOf, inDist } from "../../agents/hook/setup";
import { HOOKED_AGENTS } from "../../agents/table";
import { type ExitCode, printProblem } from "../command-context";
import { printJson, quoted } from "../output";

const AGENTS = HOOKED_AGENTS.map(({ name }) => name).join(", ");

/** `papayu hook` with options, or from a terminal. The plain form comes straight to `printAnswer`: see launch.ts. */
export function run(agent: string, { setup = false, json = false }: { setup?: boolean; json?: boolean }): ExitCode {
  if (!setup && !process.stdin.isTTY) {
    printAnswer(agent, () => readFileSync(0, "utf8"));
    return 0;
  }
  const hook = HOOKED_AGENTS.find(({ name }) => name === agent)?.hook;
  const wrongUsage = (message: string): ExitCode => printProblem(json, { code: "ERR_BAD_INPUT", message });
  if (!hook) return wrongUsage(`There is no hook for "${agent}". Name one of ${AGENTS}.`);
  if (!setup) return wrongUsage("The agent pipes its payload in. Add --setup to see how to arrange that.");

  const { file, advice } = hook.setup;
  const settings = hookSettingsOf(hook, hookCommand(agent));
  const folder = inDist("plugins", agent);
  const plugin = {
    folder,
    commands: hook.plugin.install(process.platform === "win32" ? `"${folder}"` : quoted(folder)),
  };
  if (json) {
    printJson({ file, settings, plugin });
    return 0;
  }
  process.stdout.write(`Add this to ${file}, beside any hooks that are there:\n\n`);
  printJson(settings);
  const commands = plugin.commands.map((command) => `  ${command}\n`).join("");
  process.stdout.write(`\nOr, in its place, install the plugin, which also brings the MCP server:\n\n${commands}`);
  if (advice) process.stdout.write(`\n${advice}\n`);
  return 0;
}

/** It needs nothing of the agent's PATH. Once the package is gone it does nothing, where a failure could block edits. */
function hookCommand(agent: string): string {
  // The shells of Windows agree on no more than this. A missing script ends with 1, which no agent takes as a denial.
  if (process.platform === "win32") return `node "${inDist("papayu.js")}" hook ${agent}`;
  return `${quoted(process.execPath)} ${quoted(inDist("papayu.js"))} hook ${agent} 2>/dev/null || true`;
}

/** An agent takes an exit code or stray output as an order, such as to block the edit. So no fault of ours shows. */
export function printAnswer(agent: string, readPayload: () => string): void {
  process.stdout.on("error", () => {});
  try {
    const hooked = HOOKED_AGENTS.find(({ name }) => name === agent);
    const answer = hooked && answerHook(hooked, readPayload());
    if (answer) process.stdout.write(`${JSON.stringify(answer)}\n`);
  } catch {}
}
