import fs from "node:fs";
import path from "node:path";
import { claudeSession, jsonl } from "../../lib/agents/testing/made-up-logs";
import type { Workspace } from "../../lib/workspace/workspace";
import { COMMAND, runNode, workspaceIn } from "./server";
import { sourceCode } from "./source-code";

export const MISSED_FILE = "steps.py";

/** A workspace with one long session, many short ones, and one that misses in a file of 20 KB. */
export function importedSessions(scratch: string, edits: number, sessions: number): Workspace {
  const ws = workspaceIn(scratch, `edits-${edits}`);
  const logs = fs.mkdtempSync(path.join(scratch, "logs-"));
  const write = (id: string, rows: object[]): void => fs.writeFileSync(path.join(logs, `${id}.jsonl`), jsonl(rows));
  write("long", rowsOfSession("long", edits));
  for (let n = 0; n < sessions; n += 1) write(`short-${n}`, rowsOfSession(`short-${n}`, 1));

  const [session, text] = [claudeSession("/project", "miss"), sourceCode(20_000)];
  const lines = text.slice(text.indexOf("\ndef ", 10_000) + 1).split("\n", 6);
  const before = lines.join("\n").replace(".get(", ".fetch(");
  write("miss", [
    ...session.ask("Tidy up."),
    ...session.read(MISSED_FILE, text),
    ...session.miss(MISSED_FILE, before, ""),
  ]);
  runNode(ws, [COMMAND, "import", logs]);
  runNode(ws, [COMMAND, "index"]);
  return ws;
}

/** One edit in ten misses, a request comes every 40, and the tests run every 8. */
function rowsOfSession(id: string, edits: number): object[] {
  const session = claudeSession("/project", id);
  const limits = new Map<string, number>();
  const rows: object[] = [];
  for (let n = 0; n < edits; n += 1) {
    const file = `src/file-${n % 149}.txt`;
    const [before, after] = [`limit = ${limits.get(file) ?? 0}`, `limit = ${n + 1}`];
    if (n % 40 === 0) rows.push(...session.ask(`Step ${n}: raise the limit`));
    if (n % 10 === 3) rows.push(...session.miss(file, `  ${before}`, after));
    else {
      rows.push(...session.hit(file, before, after, `first\n${before}\nlast\n`));
      limits.set(file, n + 1);
    }
    if (n % 8 === 1) rows.push(...session.call("Bash", { command: "npm test" }, { content: "3 passed" }));
  }
  return rows;
}
