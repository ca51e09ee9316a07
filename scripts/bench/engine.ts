import { createHash } from "node:crypto";
import { applyPatch, createPatch } from "diff";
import type * as Library from "../../lib/index";
import type { Action, Edit } from "../../lib/protocol/reply";
import { largeReplies } from "./large-replies";
import { type Ratio, ratioOf, timeSides } from "./measure";
import { sourceCode } from "./source-code";

// The built library is what users run. Run from source, each closure would also pay for tsx's naming of it.
const { entryOfBytes, planChanges }: typeof Library = await import(
  new URL("../../dist/index.js", import.meta.url).href
);

const KB = 1000;

/** One file and one edit of it. Every side starts from the bytes, and a side that writes ends with bytes. */
interface Workload {
  bytes: Buffer;
  hash: string;
  edit: Edit;
}

export async function run(): Promise<Ratio[]> {
  return [...(await againstFloor()), ...(await growth()), ...(await largeReplies())];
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
    { rounds: 101, calls: 30 },
  );
  const ratios = [
    ratioOf("Edit a 100 KB file, to the floor", edits.edit, edits.floor, 2),
    ratioOf("PATCH_FILE, to jsdiff's applyPatch of the same patch", edits.patch, edits.jsdiff, 0.8),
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
  for (const [name, cause, edit] of misses) {
    const miss = workloadOf(text, edit);
    const times = await timeSides(
      { floor: () => floor(hit), ours: () => diagnose(miss, cause) },
      { rounds: 21, calls: 8 },
    );
    ratios.push(ratioOf(`Diagnose a 200-line miss (${name}), to the floor`, times.ours, times.floor, 50));
  }
  return ratios;
}

async function growth(): Promise<Ratio[]> {
  const onSource = (size: number, change: (edit: Edit) => Edit): Workload => {
    const text = sourceCode(size);
    return workloadOf(text, change(editInMiddle(text, 200)));
  };
  const onOneLine = (size: number, edit: Edit): Workload => workloadOf(`${"ab,".repeat(size / 3)}end`, edit);
  const repeated = "ab,".repeat(100);
  const jobs: [string, (size: number) => Workload, string | null][] = [
    ["edit", (size) => onSource(size, (edit) => edit), null],
    ["miss", (size) => onSource(size, (edit) => ({ ...edit, before: reword(edit.before, 25) })), "differs"],
    [
      "one repetitive line, edit",
      (size) => onOneLine(size, { anchor: "ab,", before: `${repeated}end`, after: "x" }),
      null,
    ],
    [
      "one repetitive line, ambiguous",
      (size) => onOneLine(size, { anchor: "ab,", before: repeated, after: "x" }),
      "repeated",
    ],
    [
      "one repetitive line, miss",
      (size) => onOneLine(size, { anchor: "ab,", before: `${repeated}?${repeated}`, after: "x" }),
      "differs",
    ],
  ];
  const growthOf = async (
    name: string,
    make: (size: number) => Workload,
    work: (workload: Workload) => unknown,
  ): Promise<Ratio> => {
    const [small, large] = [make(100 * KB), make(1000 * KB)];
    // Both sides run about equally long, since a short turn is the less likely to be interrupted.
    const tenSmall = (): void => {
      for (let call = 0; call < 10; call += 1) work(small);
    };
    const times = await timeSides({ tenSmall, large: () => work(large) }, { rounds: 15 });
    return ratioOf(`1 MB to 100 KB (${name})`, times.large, times.tenSmall / 10, 12);
  };
  const ofFloor = await growthOf("floor", (size) => onSource(size, (edit) => edit), floor);
  const ratios: Ratio[] = [];
  for (const [name, make, cause] of jobs) {
    const ratio = await growthOf(name, make, (each) => (cause === null ? applyEdit(each) : diagnose(each, cause)));
    const beside = name === "edit" ? `; the floor grows ${ofFloor.ratio.toFixed(1)}×` : "";
    ratios.push({ ...ratio, detail: ratio.detail + beside });
  }
  return ratios;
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
