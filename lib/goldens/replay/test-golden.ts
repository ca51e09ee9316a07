import type { Result } from "../../protocol/result";
import type { Workspace } from "../../workspace/workspace";
import { catalogueEntry } from "../catalogue";
import { expectationOfRun } from "../expectation";
import { type GoldenFile, readGolden } from "../golden-files";
import type { Golden } from "../golden-format";
import { type Played, playLog } from "./play-log";
import { testStatic } from "./test-static";
import { compareResults, differencesBetween, type Mismatch, plainMismatch } from "./verdict";

const MAX_DIFFERENCES_NAMED = 3;

export interface GoldenResult {
  path: string;
  ok: boolean;
  /** A file that can't be read counts as a replay that failed. */
  kind: "replay" | "static";
  mismatch: Mismatch | null;
}

/** Tests a golden in memory: no model, no network, no command and no write. */
export function testGolden(path: string, golden: Result<Golden>): GoldenResult {
  if (!golden.ok) return resultOf(path, "replay", plainMismatch(`${golden.code}: ${golden.message}`));
  const { replay, diff } = golden.value;
  return replay
    ? resultOf(path, "replay", testReplay(replay, diff))
    : resultOf(path, "static", testStatic(golden.value));
}

/** Tests a golden, and keeps the verdict in the catalogue until its file changes. */
export function testAndRemember(workspace: Workspace, file: GoldenFile): GoldenResult {
  const entry = catalogueEntry(workspace, file);
  const result = testGolden(file.path, readGolden(file));
  entry.last_result = { ok: result.ok, reason: result.mismatch?.reason ?? null, at: Date.now() };
  return result;
}

export function resultOf(path: string, kind: GoldenResult["kind"], mismatch: Mismatch | null): GoldenResult {
  return { path, ok: mismatch === null, kind, mismatch };
}

function testReplay({ log, expect }: NonNullable<Golden["replay"]>, expectedDiff: string): Mismatch | null {
  const played = playLog(log);
  const actual = expectationOfRun(played.run);
  const course = changeOfCourse(played);
  const differences = differencesBetween(expect, actual);
  if (course === null && differences.length === 0) return null;
  return {
    reason: course ?? `The result differs: ${listed(differences)}.`,
    comparison: differences.length > 0 ? compareResults(expect, expectedDiff, actual, played.run) : null,
    acceptable: played.missing === null,
  };
}

function changeOfCourse({ run, missing, unused }: Played): string | null {
  if (missing !== null) {
    const code = run.waiting.for === "reply" ? run.attempts.at(-2)?.failures[0]?.code : undefined;
    return `An input is missing: ${code ? `after ${code} ` : ""}the run needs ${missing}, which the golden lacks.`;
  }
  if (unused.length === 0) return null;
  const taken = run.inputs.length;
  const what = unused.some(({ type }) => type === "reply") ? "A reply" : "An input";
  const where = run.waiting.for === "nothing" ? "ends" : "reaches its preview";
  return `${what} is unused: the run ${where} before it takes input ${taken + 1} of ${taken + unused.length}.`;
}

/** The first few, and how many more there are. */
export function listed(items: string[]): string {
  const more = items.length - MAX_DIFFERENCES_NAMED;
  return items.slice(0, MAX_DIFFERENCES_NAMED).join("; ") + (more > 0 ? `; and ${more} more` : "");
}
