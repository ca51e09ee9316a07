import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { sha256 } from "../../lib/protocol/sha256";
import { type BenchOptions, type Ratio, ratioOf, timeSides } from "./measure";
import { COMMAND, runNode, workspaceIn } from "./server";

/** One of the twelve pieces of a small file, and the most that `apply` may cost on it. All but the first need a parser. */
const FILES: [name: string, piece: (n: number) => string, target: number][] = [
  ["notes.md", (n) => `## Step ${n}\n\nTry it ${n} times.\n\n`, 4.5],
  ["steps.py", (n) => `def step${n}(job):\n    return job.run(tries=${n})\n\n\n`, 13],
  ["steps.ts", (n) => `export function step${n}(job: Job): number {\n  return job.run({ tries: ${n} });\n}\n\n`, 6],
  ["steps.go", (n) => `${n ? "" : "package steps\n\n"}func step${n}(job Job) int {\n\treturn job.Run(${n})\n}\n\n`, 6],
  ["steps.rb", (n) => `def step${n}(job)\n  job.run(tries: ${n})\nend\n\n`, 6],
  ["steps.sh", (n) => `step${n}() {\n  run --tries ${n} "$1"\n}\n\n`, 6],
  // The largest grammar.
  ["steps.cpp", (n) => `int step${n}(const Job& job) {\n  return job.run(${n});\n}\n\n`, 6],
];

/**
 * A whole `papayu apply` of one small edit in a repository, with its lock, journal and trace, against a Node that does
 * nothing. Its output goes to pipes, as an agent's does. The build trains the bytecode on other files and edits.
 */
export async function run({ scratch }: BenchOptions): Promise<Ratio[]> {
  const ws = workspaceIn(scratch, "workspace");
  execFileSync("git", ["init", "--quiet", ws.root]);

  const sides: Record<string, () => void> = { bare: () => runNode(ws, ["-e", ""]) };
  for (const [name, piece] of FILES) {
    const text = Array.from({ length: 12 }, (_, n) => piece(n)).join("");
    const reply = path.join(scratch, `${name}.reply`);
    // It adds a function, since an edit of a plain statement needs no grammar.
    const edits = [{ anchor: piece(11), before: piece(11), after: piece(50) + piece(11) }];
    fs.writeFileSync(reply, JSON.stringify([{ kind: "EDIT_FILE", path: name, base_sha256: sha256(text), edits }]));
    sides[name] = () => {
      fs.writeFileSync(path.join(ws.root, name), text);
      runNode(ws, [COMMAND, "apply", reply]);
    };
  }
  const call = { tool_name: "Bash", tool_input: { command: "cat notes.md" }, tool_response: "A line.\n".repeat(500) };
  const payload = JSON.stringify({ cwd: ws.root, hook_event_name: "PostToolBatch", tool_calls: [call] });
  sides.hook = () => runNode(ws, [COMMAND, "hook", "claude-code"], payload);

  const times = await timeSides(sides, { rounds: 11 });
  const row = (label: string, side: string, target: number): Ratio =>
    ratioOf(`${label} / bare Node`, times[side] ?? Number.NaN, times.bare ?? Number.NaN, target);
  return [
    ...FILES.map(([name, , target]) => row(`\`apply\`, ${path.extname(name)}`, name, target)),
    row("`hook`, no edit", "hook", 1.5),
  ];
}
