import { createHash } from "node:crypto";
import { applyPatch, createPatch } from "diff";
import type * as Library from "../../lib/index";
import type { Action, Edit } from "../../lib/protocol/reply";
import { largeReplies } from "./large-replies";
import { type BenchOptions, type Ratio, ratioOf, timeSides } from "./measure";
import { sourceCode } from "./source-code";

// The built library is what users run. Run from source, each closure would also pay for tsx's naming of it.
const { entryOfBytes, planChanges }: typeof Library = await import(
  new URL("../../dist/index.mjs", import.meta.url).href
);

const KB = 1000;

/** One file and one edit of it. Every side starts from the bytes, and a side that writes ends with bytes. */
interface Workload {
  bytes: Buffer;
  hash: string;
  edit: Edit;
}

export async function run({ scratch }: BenchOptions): Promise<Ratio[]> {
  return [...(await againstFloor()), await growth(), ...(await largeReplies(scratch))];
}

async function againstFloor(): Promise<Ratio[]> {
  const text = sourceCode(100 * KB);
  const hit = workloadOf(text, editInMiddle(text, 3));
  const patch = createPatch("file", text, text.replace(hit.edit.before, hit.edit.after));
  const patchAction: Action = { kind: "PATCH_FILE", path: "file", base_sha256: hit.hash, patch };
  if (!applyAction(hit.bytes, patchAction).equals(withJsdiff(hit, patch))) throw new Error("The two patches differ.");
  const edits = await timeSides(
    {
      floor: () => floor(hit),
      edit: () => applyEdit(hit),
      patch: () => applyAction(hit.bytes, patchAction),
      jsdiff: () => withJsdiff(hit, patch),
    },
    { rounds: 51, calls: 30 },
  );
  const ratios = [
    ratioOf("An edit in 100 KB / hash and splice", edits.edit, edits.floor, 2),
    ratioOf("A patch / jsdiff", edits.patch, edits.jsdiff, 0.8),
  ];

  const long = editInMiddle(text, 200);
  const shift = (lines: string): string => lines.replace(/^(?=.)/gm, "  ");
  const misses: [string, string, Edit][] = [
    ["a few lines changed", "differs", { ...long, before: reword(long.before, 25) }],
    ["every line changed, no anchor", "differs", { ...long, anchor: "def gone(", before: reword(long.before, 1) }],
    ["shifted, with its fix", "whitespace", { ...long, before: shift(long.before), after: shift(long.after) }],
    [
      "invented",
      "absent",
      {
        ...long,
        before: Array.from({ length: 200 }, (_, at) => `SELECT ${at * 7919} FROM T${at} WHERE X > Y;`).join("\n"),
      },
    ],
  ];
  const diagnoses: Ratio[] = [];
  for (const [name, cause, edit] of misses) {
    const miss = workloadOf(text, edit);
    const times = await timeSides({ floor: () => floor(hit), ours: () => diagnose(miss, cause) }, { calls: 8 });
    const ratio = ratioOf("The slowest diagnosis / hash and splice", times.ours, times.floor, 50);
    diagnoses.push({ ...ratio, detail: `${name}: ${ratio.detail}` });
  }
  return [...ratios, diagnoses.reduce((worst, each) => (each.ratio > worst.ratio ? each : worst))];
}

async function growth(): Promise<Ratio> {
  const missIn = (size: number): (() => void) => {
    const text = sourceCode(size);
    const edit = editInMiddle(text, 200);
    const miss = workloadOf(text, { ...edit, before: reword(edit.before, 25) });
    return () => diagnose(miss, "differs");
  };
  const times = await timeSides({ small: missIn(100 * KB), large: missIn(1000 * KB) }, { calls: 3 });
  return ratioOf("A diagnosis in 1 MB / 100 KB", times.large, times.small, 12);
}

/** The least that any checked edit must do: hash, decode, `indexOf`, splice, encode. */
function floor({ bytes, edit }: Workload): Buffer {
  hashOf(bytes);
  const text = bytes.toString();
  const at = text.indexOf(edit.before);
  return Buffer.from(text.slice(0, at) + edit.after + text.slice(at + edit.before.length));
}

function withJsdiff({ bytes }: Workload, patch: string): Buffer {
  hashOf(bytes);
  const patched = applyPatch(bytes.toString(), patch);
  if (patched === false) throw new Error("jsdiff refused the benchmark's patch.");
  return Buffer.from(patched);
}

function applyEdit(workload: Workload): Buffer {
  return applyAction(workload.bytes, actionOf(workload));
}

function applyAction(bytes: Buffer, action: Action): Buffer {
  const plan = planOf(bytes, action);
  const [change] = plan.ok ? plan.changes : [];
  if (change?.op !== "write") throw new Error("The engine refused the benchmark's edit.");
  return Buffer.from(change.text);
}

function diagnose(workload: Workload, cause: string): void {
  const plan = planOf(workload.bytes, actionOf(workload));
  const found = plan.ok ? "none" : plan.failures[0]?.cause;
  if (found !== cause) throw new Error(`The benchmark's miss got the cause ${found}, not ${cause}.`);
}

function actionOf({ hash, edit }: Workload): Action {
  return { kind: "EDIT_FILE", path: "file", base_sha256: hash, edits: [edit] };
}

function planOf(bytes: Buffer, action: Action): Library.Plan {
  const snapshots = { file: { real_path: "file", entry: entryOfBytes(bytes) } };
  return planChanges([action], snapshots, { protocol: 3, normalizeEol: false });
}

function workloadOf(text: string, edit: Edit): Workload {
  const bytes = Buffer.from(text);
  return { bytes, hash: hashOf(bytes), edit };
}

function hashOf(bytes: Buffer): string {
  return createHash("sha256").update(bytes).digest("hex");
}

function editInMiddle(text: string, lineCount: number): Edit {
  const lines = text.slice(text.indexOf("\ndef ", text.length / 2) + 1).split("\n", lineCount);
  const before = lines.join("\n");
  return { anchor: lines[0] ?? "", before, after: before.replace(".get(", ".pop(") };
}

/** Changes one word in every so many lines. */
function reword(text: string, every: number): string {
  const lines = text.split("\n");
  return lines.map((line, at) => (at % every === 0 ? line.replace(/[a-z]+/, "other") : line)).join("\n");
}
