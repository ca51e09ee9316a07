import { readFileSync } from "node:fs";
import { hookSettingsOf } from "../../agents/hook/agent-hook";
import { answerHook } from "../../agents/hook/answer-hook";
import { HOOKED_AGENTS } from "../../agents/table";
import { type ExitCode, fail, printJson } from "../command-context";

const AGENTS = HOOKED_AGENTS.map(({ name }) => name).join(", ");

/** `papayu hook` with options, or from a terminal. The plain form comes straight to `printAnswer`: see launch.ts. */
export function run(agent: string, { setup = false, json = false }: { setup?: boolean; json?: boolean }): ExitCode {
  if (!setup && !process.stdin.isTTY) {
    printAnswer(agent, () => readFileSync(0, "utf8"));
    return 0;
  }
  const hook = HOOKED_AGENTS.find(({ name }) => name === agent)?.hook;
  if (!hook)
    return fail(
      { json },
      { code: "ERR_BAD_INPUT", message: `There is no hook for "${agent}". Name one of ${AGENTS}.` },
    );
  if (!setup)
    return fail(
      { json },
      { code: "ERR_BAD_INPUT", message: "The agent pipes its payload in. Add --setup to see how to arrange that." },
    );

  const { file, advice } = hook.setup;
  if (json) {
    printJson({ file, settings: hookSettingsOf(agent, hook) });
    return 0;
  }
  process.stdout.write(`Add this to ${file}, beside any hooks that are there:\n\n`);
  printJson(hookSettingsOf(agent, hook));
  process.stdout.write(`\nThe agent must find \`papayu\` on its PATH.${advice ? ` ${advice}` : ""}\n`);
  return 0;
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
