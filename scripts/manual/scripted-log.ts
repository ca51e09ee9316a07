import { spawnSync } from "node:child_process";
import type { ServedApp } from "../../e2e/support/served-app";
import { claudeSession, jsonl, START } from "../../lib/agents/testing/made-up-logs";

const CLIENT = "src/client.ts";
const CHECK_ARGUMENTS = ["check.mjs"];

/** A session on the sample project, in the shape of Claude Code's log. The calls are scripted; the check really runs. */
export function scriptedLog(app: ServedApp): string {
  const session = claudeSession(app.workspace, "scripted-session");
  const check = (): object[] => {
    const { status, stdout, stderr } = spawnSync("node", CHECK_ARGUMENTS, { cwd: app.workspace, encoding: "utf8" });
    const result = status
      ? { is_error: true, content: `Exit code ${status}\n${stdout}${stderr}` }
      : { content: stdout };
    return session.call("Bash", { command: `node ${CHECK_ARGUMENTS.join(" ")}` }, result);
  };
  const client = app.read(CLIENT);
  const config = app.read("config.json");
  const [before, after] = ['throw new Error("Request failed");', "throw new Error(response.statusText);"];
  const miss = (): object[] => session.miss(CLIENT, `\t\t${before}`, `\t\t${after}`);

  const rows: object[] = [
    ...session.ask("(scripted) Say why a request failed, and allow slow answers."),
    ...check(),
    ...session.read(CLIENT, client),
    ...[miss(), miss(), miss()].flat(),
    ...session.hit(CLIENT, before, after, client),
    ...session.hit("config.json", '"timeoutMs": 5000', '"timeoutMs": 120000', config),
  ];
  app.write("config.json", config.replace("5000", "120000"));
  rows.push(...check());
  app.write("config.json", config);

  const shift = Date.now() - 60_000 - START;
  return jsonl(rows)
    .replaceAll("claude-test", "scripted")
    .replace(/(?<="timestamp":")[^"]+/g, (time) => new Date(Date.parse(time) + shift).toISOString());
}
