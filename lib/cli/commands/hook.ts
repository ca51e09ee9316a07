import { readFileSync } from "node:fs";
import { AGENT_HOOKS, hookSettingsOf, isHookedAgent } from "../../hooks/agent-hooks";
import { answerHook } from "../../hooks/answer-hook";
import { type ExitCode, fail, printJson } from "../command-context";

const AGENTS = Object.keys(AGENT_HOOKS).join(", ");

/** `papayu hook` with options, or from a terminal. The plain form comes straight to `printAnswer`: see launch.ts. */
export function run(agent: string, { setup = false, json = false }: { setup?: boolean; json?: boolean }): ExitCode {
  if (!setup && !process.stdin.isTTY) {
    printAnswer(agent, () => readFileSync(0, "utf8"));
    return 0;
  }
  if (!isHookedAgent(agent))
    return fail(
      { json },
      { code: "ERR_BAD_INPUT", message: `There is no hook for "${agent}". Name one of ${AGENTS}.` },
    );
  if (!setup)
    return fail(
      { json },
      { code: "ERR_BAD_INPUT", message: "The agent pipes its payload in. Add --setup to see how to arrange that." },
    );

  const { file, advice } = AGENT_HOOKS[agent].setup;
  if (json) {
    printJson({ file, settings: hookSettingsOf(agent) });
    return 0;
  }
  process.stdout.write(`Add this to ${file}, beside any hooks that are there:\n\n`);
  printJson(hookSettingsOf(agent));
  process.stdout.write(`\nThe agent must find \`papayu\` on its PATH.${advice ? ` ${advice}` : ""}\n`);
  return 0;
}

/** An agent takes an exit code or stray output as an order, such as to block the edit. So no fault of ours shows. */
export function printAnswer(agent: string, readPayload: () => string): void {
  process.stdout.on("error", () => {});
  try {
    const answer = isHookedAgent(agent) && answerHook(agent, readPayload());
    if (answer) process.stdout.write(`${JSON.stringify(answer)}\n`);
  } catch {}
}
