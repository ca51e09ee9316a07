// What a run came to, in the terms that a golden pins: from a stored trace when it is saved, and from a replay.

import { type FileChange, newTextOf } from "../engine/change";
import type { Snapshots } from "../engine/snapshot";
import { sha256 } from "../protocol/sha256";
import { draftFiles } from "../run/draft";
import { inputOf } from "../run/input-log";
import type { InputLog } from "../run/input-log-schema";
import { finalChanges, previewStands } from "../run/preview";
import { outcomeOf, protocolsTried, type RunInput, type RunState } from "../run/run-state";
import type { Trace } from "../traces/trace-format";
import type { Expectation, Hashes } from "./golden-format";

export function expectationOfRun(run: RunState): Expectation {
  const outcome = outcomeOf(run);
  return {
    outcome,
    error_code: run.error?.code ?? null,
    error_codes: run.error_codes,
    causes: causesOf(run),
    recovered_by: run.recovered_by,
    protocol_attempts: protocolsTried(run),
    repair_injected_sha256: run.injected_paths.length > 0,
    ...filesAtEnd(outcome, run.inputs, changedByRun(run)),
  };
}

export function expectationOfTrace(trace: Trace, log: InputLog): Expectation {
  const { outcome, error_code, error_codes, recovered_by, protocol_attempts, repair_injected_sha256 } = trace;
  return {
    outcome,
    error_code,
    error_codes,
    causes: causesOf(trace),
    recovered_by,
    // An agent's trace names no protocol, but its replay runs under one.
    protocol_attempts: trace.agent ? [`v${log.start.protocol}`] : protocol_attempts,
    repair_injected_sha256,
    ...filesAtEnd(outcome, log.inputs.map(inputOf), changedByTrace(trace)),
  };
}

/** What the run wrote, or would have written, to each path. */
export function changedByRun(run: RunState): Hashes {
  const changes = previewStands(run) ? finalChanges(run) : [];
  const before = hashesOf(run.preview?.snapshots ?? {});
  return hashesAfter(
    changes.map((change) => {
      const text = newTextOf(change);
      const kept = change.op === "move" ? (before[change.path] ?? null) : null;
      return { ...change, sha256_after: text === undefined ? kept : sha256(text) };
    }),
  );
}

export function changedByTrace({ files }: Trace): Hashes {
  return hashesAfter(files);
}

/** A move leaves nothing at its old path. */
function hashesAfter(files: Pick<FileChange, "path" | "to" | "sha256_after">[]): Hashes {
  const hashes = new Map<string, string | null>();
  for (const { path, to, sha256_after } of files) hashes.set(path, null).set(to ?? path, sha256_after);
  return Object.fromEntries(hashes);
}

/** Each path that was looked at, as the model last knew it: with the draft, if there was one. */
export function lastSeen(inputs: RunInput[]): Snapshots {
  return latestSnapshots(inputs, ({ snapshots, draft }) => {
    const drafted = [...(draft ? draftFiles(draft) : [])].map(([path, { entry, generated }]) => [
      path,
      { real_path: path, entry, ...(generated && { generated }) },
    ]);
    return { ...Object.fromEntries(drafted), ...snapshots };
  });
}

function latestSnapshots(
  inputs: RunInput[],
  of: (input: Extract<RunInput, { type: "files" }>) => Snapshots,
): Snapshots {
  return Object.fromEntries(
    inputs.flatMap((input) => {
      if (input.type === "files") return Object.entries(of(input));
      return input.type === "written" && input.result.status === "stale" ? Object.entries(input.result.snapshots) : [];
    }),
  );
}

export function hashesOf(snapshots: Snapshots): Hashes {
  return Object.fromEntries(
    Object.entries(snapshots).map(([path, { entry }]) => [path, "sha256" in entry ? entry.sha256 : null]),
  );
}

/** The paths at which two sets of files differ. */
export function differingPaths(first: Hashes = {}, second: Hashes = {}): string[] {
  const differing = Object.keys(first).filter((path) => !Object.hasOwn(second, path) || first[path] !== second[path]);
  return [...differing, ...Object.keys(second).filter((path) => !Object.hasOwn(first, path))];
}

function filesAtEnd(outcome: string, inputs: RunInput[], changed: Hashes): Pick<Expectation, "files" | "previewed"> {
  const files = hashesOf(latestSnapshots(inputs, ({ snapshots, draft }) => draft?.snapshots ?? snapshots));
  if (outcome === "applied") return { files: { ...files, ...changed } };
  return Object.keys(changed).length > 0 ? { files, previewed: changed } : { files };
}

function causesOf({ attempts }: Trace | RunState): string[] {
  return [...new Set(attempts.flatMap(({ failures }) => failures.flatMap(({ cause }) => cause ?? [])))];
}
