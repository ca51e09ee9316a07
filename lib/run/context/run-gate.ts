import { createGate, type Gate, type QuotedFile } from "../../secrets/gate";
import type { RunState } from "../run-state";

/** The gate for whatever quotes a run's files: its failures, its diffs, and edits that were rewritten to fit. */
export function gateOfRun({ attempts, preview, context }: RunState): Gate {
  const held = new Set(context.files.map(({ path }) => path));
  const files = [...attempts, ...(preview ? [preview] : [])].flatMap(({ snapshots }) =>
    Object.entries(snapshots).map(([path, { entry, generated }]): QuotedFile => {
      // A generated file that the context holds was let in, as a dependency is.
      return { path, text: entry.type === "text" ? entry.text : null, generated: generated && !held.has(path) };
    }),
  );
  const moved = (preview?.changes ?? []).flatMap((change) =>
    "to" in change
      ? files.filter(({ path }) => path === change.path).map((file) => ({ ...file, path: change.to }))
      : [],
  );
  const named = context.files.filter(({ secrets }) => secrets === "sent").map(({ path }) => path);
  return createGate([...files, ...moved], named);
}
