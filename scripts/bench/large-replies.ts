// The largest replies that the limits allow, each through a whole `papayu apply`.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { MAX_EDITS_PER_ACTION, MAX_FILE_BYTES } from "../../lib/protocol/limits";
import type { Action, Edit } from "../../lib/protocol/reply";
import { sha256 } from "../../lib/protocol/sha256";
import { packageRoot } from "../../lib/system/package-root";
import { type Ratio, ratioOf, timeSides } from "./measure";
import { sourceCode } from "./source-code";

const MEMORY_LIMIT_MB = 400;
const PRINT_PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

interface Job {
  files: Record<string, string>;
  actions: Action[];
  /** The files as they must end. */
  wanted: Record<string, string>;
  flags?: string[];
}

export async function largeReplies(): Promise<Ratio[]> {
  const top = fs.mkdtempSync(path.join(os.tmpdir(), "papayu-bench-"));
  try {
    const text = sourceCode(2_000_000);
    const side = (name: string, job: Job): (() => number) => prepare(path.join(top, name), job);
    const times = await timeSides(
      {
        ten: side("ten", manyEdits(text, 10)),
        thousand: side("thousand", manyEdits(text, 1000)),
        most: side("most", manyEdits(text, 10_000)),
        one: side("one", reordered(1)),
        twenty: side("twenty", reordered(20)),
      },
      { rounds: 3 },
    );
    const memory = Object.entries({ LF: "\n", CRLF: "\r\n" }).map(([name, ending]): Ratio => {
      const megabytes = side(name, shortLines(ending))();
      const label = `Memory for two edits in 16 MiB of short lines (${name}), to ${MEMORY_LIMIT_MB} MB`;
      return { name: label, ratio: megabytes / MEMORY_LIMIT_MB, target: 1, detail: `${Math.round(megabytes)} MB` };
    });
    return [
      ratioOf("1,000 edits of a 2 MB file in 100 actions, to 10", times.thousand, times.ten, 3),
      ratioOf("10,000 edits, to 1,000", times.most, times.thousand, 10),
      ratioOf("Twenty reordered files, to one", times.twenty, times.one, 3),
      ...memory,
    ];
  } finally {
    fs.rmSync(top, { recursive: true, force: true });
  }
}

/** Gives a function that applies the reply to fresh files, checks them, and returns the peak resident size in MB. */
function prepare(folder: string, { files, actions, wanted, flags = [] }: Job): () => number {
  const [workspace, reply] = [path.join(folder, "workspace"), path.join(folder, "reply.json")];
  fs.mkdirSync(workspace, { recursive: true });
  fs.writeFileSync(reply, JSON.stringify({ actions }));
  const command = [path.join(packageRoot(), "dist", "papayu.js"), "apply", reply, "-C", workspace, ...flags];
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

/** Each file gets its 4,000 lines in reverse, which takes a diff to its bounds. */
function reordered(count: number): Job {
  const lines = Array.from({ length: 4000 }, (_, at) => `line ${at}\n`);
  const [text, content] = [lines.join(""), lines.toReversed().join("")];
  const names = Array.from({ length: count }, (_, at) => `${at}.txt`);
  return {
    files: Object.fromEntries(names.map((name) => [name, text])),
    actions: names.map((name) => ({ kind: "UPDATE_FILE", path: name, content })),
    wanted: Object.fromEntries(names.map((name) => [name, content])),
    flags: ["--protocol", "1"],
  };
}
