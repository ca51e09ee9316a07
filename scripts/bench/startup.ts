import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { sha256 } from "../../lib/protocol/sha256";
import { packageRoot } from "../../lib/system/package-root";
import { type Ratio, ratioOf, timeSides } from "./measure";

const repeated = (piece: (index: number) => string): string =>
  Array.from({ length: 12 }, (_, index) => piece(index)).join("");

/** Small files, each with the most that `apply` may cost on it. All but the first need a parser loaded. */
const FILES: [name: string, text: string, target: number][] = [
  ["notes.md", repeated((n) => `## Step ${n}\n\nTry it ${n} times.\n\n`), 4.5],
  ["data.json", `{\n${repeated((n) => `  "step${n}": { "tries": ${n} },\n`)}  "end": true\n}\n`, 6],
  ["ci.yml", repeated((n) => `step${n}:\n  tries: ${n}\n`), 6],
  ["steps.py", repeated((n) => `def step${n}(job):\n    return job.run(tries=${n})\n\n\n`), 13],
  [
    "steps.ts",
    repeated((n) => `export function step${n}(job: Job): number {\n  return job.run({ tries: ${n} });\n}\n\n`),
    6,
  ],
  // The largest grammar.
  ["steps.cpp", repeated((n) => `int step${n}(const Job& job) {\n  return job.run(${n});\n}\n\n`), 6],
];

/**
 * A whole `papayu apply` of one small edit in a repository, with its lock, journal and trace, against a Node that does
 * nothing. Its output goes to pipes, as an agent's does. The build trains the bytecode on other files and edits.
 */
export async function run(): Promise<Ratio[]> {
  const top = fs.mkdtempSync(path.join(os.tmpdir(), "papayu-bench-"));
  const workspace = path.join(top, "workspace");
  const command = path.join(packageRoot(), "dist", "papayu.js");
  execFileSync("git", ["init", "--quiet", workspace]);
  // These two slow every start of Node alike, and would flatter the ratio.
  const { NODE_EXTRA_CA_CERTS: _certificates, NODE_OPTIONS: _options, ...inherited } = process.env;
  const node = (args: string[], input?: string): void => {
    const env = { ...inherited, HOME: top, PAPAYU_HOME: path.join(top, "home") };
    execFileSync(process.execPath, args, { env, input, stdio: "pipe" });
  };

  const sides: Record<string, () => void> = { bare: () => node(["-e", ""]) };
  for (const [name, text] of FILES) {
    const reply = path.join(top, `${name}.reply`);
    const edits = [{ anchor: "11", before: "11", after: "50", occurrence: 2 }];
    fs.writeFileSync(reply, JSON.stringify([{ kind: "EDIT_FILE", path: name, base_sha256: sha256(text), edits }]));
    sides[name] = () => {
      fs.writeFileSync(path.join(workspace, name), text);
      node([command, "apply", reply, "-C", workspace]);
    };
  }
  const read = { tool_name: "Read", tool_input: { file_path: "notes.md" }, tool_response: "A line.\n".repeat(500) };
  const payload = JSON.stringify({ cwd: workspace, hook_event_name: "PostToolBatch", tool_calls: [read] });
  sides.hook = () => node([command, "hook", "claude-code"], payload);
  sides.shell = () => node([command, "hook", "claude-code"], payload.replace('"Read"', '"Bash"'));

  try {
    const times = await timeSides(sides, { rounds: 15 });
    const row = (label: string, side: string, target: number): Ratio =>
      ratioOf(`papayu ${label} / node -e ""`, times[side] ?? Number.NaN, times.bare ?? Number.NaN, target);
    return [
      ...FILES.map(([name, , target]) => row(`apply, ${name}`, name, target)),
      row("hook, no edit", "hook", 1.5),
      row("hook, a command", "shell", 1.5),
    ];
  } finally {
    fs.rmSync(top, { recursive: true, force: true });
  }
}
