// The largest replies that the limits allow, each through a whole `papayu apply`.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { MAX_EDITS_PER_ACTION, MAX_FILE_BYTES } from "../../lib/protocol/limits";
import type { Action, Edit } from "../../lib/protocol/reply";
import { sha256 } from "../../lib/protocol/sha256";
import { type Ratio, ratioOf, timeSides } from "./measure";
import { COMMAND } from "./server";
import { sourceCode } from "./source-code";

const MEMORY_LIMIT_MB = 400;
const PRINT_PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

interface Job {
  files: Record<string, string>;
  actions: Action[];
  /** The files as they must end. */
  wanted: Record<string, string>;
}

export async function largeReplies(scratch: string): Promise<Ratio[]> {
  const text = sourceCode(2_000_000);
  const side = (name: string, job: Job): (() => number) => prepare(path.join(scratch, name), job);
  const times = await timeSides(
    {
      ten: side("ten", manyEdits(text, 10)),
      thousand: side("thousand", manyEdits(text, 1000)),
      most: side("most", manyEdits(text, 10_000)),
    },
    { rounds: 3 },
  );
  const megabytes = side("memory", shortLines("\r\n"))();
  return [
    ratioOf("1,000 edits in 100 actions, 2 MB / 10 edits", times.thousand, times.ten, 3),
    ratioOf("10,000 edits / 1,000", times.most, times.thousand, 10),
    {
      name: `Memory to edit 16 MiB / ${MEMORY_LIMIT_MB} MB`,
      ratio: megabytes / MEMORY_LIMIT_MB,
      target: 1,
      detail: `${Math.round(megabytes)} MB`,
    },
  ];
}

/** Gives a function that applies the reply to fresh files, checks them, and returns the peak resident size in MB. */
function prepare(folder: string, { files, actions, wanted }: Job): () => number {
  const [workspace, reply] = [path.join(folder, "workspace"), path.join(folder, "reply.json")];
  fs.mkdirSync(workspace, { recursive: true });
  fs.writeFileSync(reply, JSON.stringify({ actions }));
  const command = [COMMAND, "apply", reply, "-C", workspace];
  return () => {
    for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(workspace, name), text);
    const { stderr } = spawnSync(process.execPath, ["--import", PRINT_PEAK, ...command], {
      env: { NODE_ENV: "production", PAPAYU_HOME: path.join(folder, "home") },
      stdio: ["ignore", "ignore", "pipe"],
      encoding: "utf8",
    });
    for (const [name, text] of Object.entries(wanted)) {
      if (fs.readFileSync(path.join(workspace, name), "utf8") !== text) throw new Error(`${name} is wrong. ${stderr}`);
    }
    return (Number(stderr.trim().split("\n").at(-1)) * 1024) / 1e6;
  };
}

/** The file has no grammar, whose parsing would add the same time to both sides and flatter the ratio. */
function editJob(text: string, edits: Edit[], wanted: string): Job {
  const base_sha256 = sha256(text);
  const actions: Action[] = [];
  // Models send a few edits an action, so the reply has as many as 100 actions before any grows.
  const each = Math.min(MAX_EDITS_PER_ACTION, Math.max(10, edits.length / 100));
  for (let at = 0; at < edits.length; at += each) {
    actions.push({ kind: "EDIT_FILE", path: "a.txt", base_sha256, edits: edits.slice(at, at + each) });
  }
  return { files: { "a.txt": text }, actions, wanted: { "a.txt": wanted } };
}

/** Renames functions that are spread evenly over the file. */
function manyEdits(text: string, count: number): Job {
  const heads = text.match(/^def \w+\(/gm) ?? [];
  const chosen = new Set(
    Array.from({ length: count }, (_, at) => heads[Math.floor((at * heads.length) / count)] ?? ""),
  );
  if (chosen.size < count) throw new Error("The benchmark's file has too few functions.");
  const renamed = (head: string): string => head.replace("(", "_new(");
  const edits = [...chosen].map((head) => ({ anchor: head, before: head, after: renamed(head) }));
  const wanted = text.replace(/^def \w+\(/gm, (head) => (chosen.has(head) ? renamed(head) : head));
  return editJob(text, edits, wanted);
}

function shortLines(ending: string): Job {
  const line = `x${ending}`;
  const middle = line.repeat((MAX_FILE_BYTES - 100) / line.length);
  const edits = ["first", "last"].map((word) => ({ anchor: word, before: word, after: word.toUpperCase() }));
  return editJob(`first${ending}${middle}last${ending}`, edits, `FIRST${ending}${middle}LAST${ending}`);
}
