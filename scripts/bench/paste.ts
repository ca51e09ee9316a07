// A reply of 1,000 edits in a 2 MB file, pasted into the page: from the click until the page has the preview's diff.
import fs from "node:fs";
import path from "node:path";
import { MAX_EDITS_PER_ACTION } from "../../lib/protocol/limits";
import { sha256 } from "../../lib/protocol/sha256";
import { healthUnder } from "./health";
import type { BenchOptions, Ratio } from "./measure";
import { serve, workspaceIn } from "./server";

const FILE = "steps.py";
const FUNCTIONS = 25_000;
const EDITS = 1000;

const functionOf = (n: number): string =>
  `def step_${n}(value, offset):\n    total = value * ${n} + offset\n    return total\n\n`;

export async function run({ scratch }: BenchOptions): Promise<Ratio[]> {
  const ws = workspaceIn(scratch, "workspace");
  const text = Array.from({ length: FUNCTIONS }, (_, n) => functionOf(n)).join("");
  fs.writeFileSync(path.join(ws.root, FILE), text);
  const server = await serve(ws);
  try {
    let round = 0;
    const paste = async (edits: number): Promise<void> => {
      const view = await server.move("previewReply", { text: replyOf(text, edits, ++round), goal: "" });
      const [step] = view.steps;
      if (step?.type !== "run" || step.files[0]?.added !== edits) throw new Error("The reply was not previewed.");
      await server.get(`/api/sessions/${view.id}/steps/${step.id}/file?path=${FILE}`);
    };
    // Next loads the code of each route at its first request.
    await paste(1);
    return [await healthUnder("previewing 1,000 edits", server, () => paste(EDITS), 3)];
  } finally {
    await server.stop();
  }
}

/** Each round writes other text, so that nothing stored by an earlier one serves it. */
function replyOf(text: string, count: number, round: number): string {
  const edits = Array.from({ length: count }, (_, at) => {
    const n = (at * FUNCTIONS) / count;
    return { op: "replace", anchor: `def step_${n}(`, before: `* ${n} + offset`, after: `* ${n} - ${round}` };
  });
  const base = { kind: "EDIT_FILE", path: FILE, base_sha256: sha256(text) };
  const actions = Array.from({ length: Math.ceil(count / MAX_EDITS_PER_ACTION) }, (_, at) => ({
    ...base,
    edits: edits.slice(at * MAX_EDITS_PER_ACTION, (at + 1) * MAX_EDITS_PER_ACTION),
  }));
  return JSON.stringify({ summary: "Subtract instead", actions });
}
