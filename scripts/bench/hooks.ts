// What Claude Code waits for: the hooks around an edit, and those at the ends of a turn.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import type { Workspace } from "../../lib/workspace/workspace";
import { type BenchOptions, median, type Ratio, ratioOf, timeOf } from "./measure";
import { COMMAND, runNode, workspaceIn } from "./server";
import { typeScriptCode } from "./source-code";

const ROUNDS = 7;

type Moment = "bare" | "start" | "before" | "edit" | "miss" | "stop";

/** A repository of 8 KB files, in which each turn makes one edit, misses once, and changes all files by a command. */
class Turns {
  readonly #times = new Map<Moment, number[]>();
  readonly #ws: Workspace;
  readonly #files: string[];
  readonly #text = typeScriptCode(80);

  constructor(scratch: string, count: number) {
    this.#ws = workspaceIn(scratch, `files-${count}`);
    this.#files = Array.from({ length: count }, (_, n) => path.join(this.#ws.root, `steps-${n}.ts`));
    execFileSync("git", ["init", "--quiet", this.#ws.root]);
  }

  async play(turn: number): Promise<void> {
    const text = `// Turn ${turn}.\n${this.#text}`;
    for (const file of this.#files) fs.writeFileSync(file, `// ${file}\n${text}`);
    await this.#time("bare", () => runNode(this.#ws, ["-e", ""]));
    await this.#time("start", () => this.#hook("UserPromptSubmit", { prompt: "Raise the limit." }));

    const [file_path = ""] = this.#files;
    const editOf = (id: string, old_string: string): object => ({
      tool_name: "Edit",
      tool_use_id: `${id}-${turn}`,
      tool_input: { file_path, old_string, new_string: "limit: 400 }" },
    });
    const edit = editOf("edit", "limit: 40 }");
    await this.#time("before", () => this.#hook("PreToolUse", edit));
    fs.writeFileSync(file_path, `// ${file_path}\n${text.replace("limit: 40 }", "limit: 400 }")}`);
    await this.#time("edit", () => this.#after(edit, "The file has been updated."));

    const miss = editOf("miss", "\treturn job.run({ tries, limit: 41 }");
    const refusal = "<tool_use_error>String to replace not found in file.</tool_use_error>";
    await this.#time("miss", () => mustHold(this.#after(miss, refusal), "cause: whitespace"));

    const command = { tool_name: "Bash", tool_use_id: `shell-${turn}`, tool_input: { command: "npm run codemod" } };
    this.#hook("PreToolUse", command);
    for (const file of this.#files) fs.appendFileSync(file, "export function more() {\n");
    this.#after(command, "");
    await this.#time("stop", () => mustHold(this.#hook("Stop", {}), "left broken"));
  }

  /** The median, without the first turn, which warms up. */
  timeOf(moment: Moment): number {
    return median(this.#times.get(moment)?.slice(1) ?? []);
  }

  async #time(moment: Moment, work: () => unknown): Promise<void> {
    this.#times.set(moment, [...(this.#times.get(moment) ?? []), await timeOf(work)]);
  }

  #after(call: object, tool_response: string): string {
    return this.#hook("PostToolBatch", { tool_calls: [{ ...call, tool_response }] });
  }

  #hook(hook_event_name: string, fields: object): string {
    const payload = { hook_event_name, cwd: this.#ws.root, session_id: this.#ws.id, ...fields };
    return runNode(this.#ws, [COMMAND, "hook", "claude-code"], JSON.stringify(payload));
  }
}

function mustHold(answer: string, words: string): void {
  if (!answer.includes(words)) throw new Error(`The hook did not say "${words}": ${answer}`);
}

export async function run({ scratch }: BenchOptions): Promise<Ratio[]> {
  const [usual, large] = [new Turns(scratch, 5), new Turns(scratch, 50)];
  for (let turn = 0; turn <= ROUNDS; turn += 1) for (const turns of [usual, large]) await turns.play(turn);
  // Each may load a parser, so it has the target of an `apply` that does.
  const row = (name: string, moment: Moment): Ratio =>
    ratioOf(`${name} / bare Node`, usual.timeOf(moment), usual.timeOf("bare"), 6);
  const ends = (turns: Turns): number => turns.timeOf("start") + turns.timeOf("stop");
  return [
    row("`hook`, before an edit", "before"),
    row("… after it", "edit"),
    row("… after a miss", "miss"),
    row("… as a turn starts, 5 changed files", "start"),
    row("… as it ends", "stop"),
    ratioOf("… both, 50 files / 5 files", ends(large), ends(usual), 12),
  ];
}
