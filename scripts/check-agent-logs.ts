// Imports real agents' logs with the built command, and holds the traces against what is known to have happened.
// Usage: tsx scripts/check-agent-logs.ts FOLDER, where FOLDER has agent-logs/*.tar.gz and aider-logs/*.md.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { ImportReport } from "../lib/agents/import/import-report";
import { packageRoot } from "../lib/system/package-root";
import type { Trace } from "../lib/traces/trace-format";

interface ExpectedEdit {
  call_id: string;
  path: string;
  agent_reported_success: boolean;
  agent_error?: string;
  cause: string | null;
  accepted_despite?: string;
  file_before: string | null;
  file_after?: string | null;
}

/** Our causes for each mistake that a scenario plants. */
const CAUSES: Record<string, string[]> = {
  indentation: ["whitespace"],
  inner_whitespace: ["whitespace", "differs"],
  quotes: ["differs", "lookalike"],
  ambiguous: ["repeated"],
  invented: ["absent", "differs"],
  anchor_invented: ["absent", "differs"],
  stale: ["absent", "differs", "stale"],
};

const samples = path.resolve(process.argv[2] ?? ".");
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "papayu-logs-")));
const newFolder = (): string => fs.mkdtempSync(path.join(scratch, "folder-"));
// No variable of the real environment may lead to a real agent's logs.
const env = { PATH: process.env.PATH, HOME: newFolder(), PAPAYU_HOME: newFolder() } as unknown as NodeJS.ProcessEnv;
const run = (program: string, ...args: string[]): string => execFileSync(program, args, { env, encoding: "utf8" });

function importInto(workspace: string, source: string): { report: ImportReport; traces: Trace[] } {
  const command = path.join(packageRoot(), "dist", "papayu.js");
  const report = JSON.parse(run(process.execPath, command, "import", source, "--json", "-C", workspace));
  const folder = path.join(workspace, ".papa-yu", "traces");
  const traces = fs.readdirSync(folder).map((name) => JSON.parse(fs.readFileSync(path.join(folder, name), "utf8")));
  return { report, traces };
}

/** Checks one run of a scenario, and counts its misses and those of them that have their true text. */
function checkRun(scenario: string, name: string): { misses: number; right: number } {
  const expected = JSON.parse(fs.readFileSync(path.join(scenario, name, "expected.json"), "utf8"));
  const workspace = newFolder();
  run("git", "clone", "-q", path.join(scenario, "start.bundle"), workspace);
  fs.cpSync(path.join(scenario, "before"), workspace, { recursive: true });
  const snapshots = path.join(scenario, name, "home/.local/share/opencode/snapshot.tar.gz");
  if (fs.existsSync(snapshots)) run("tar", "-xzf", snapshots, "-C", path.dirname(snapshots));

  // The whole run is given, so opencode's export is read too, and must add nothing to its database.
  const { report, traces } = importInto(workspace, path.join(scenario, name));
  assert.deepEqual([report.imported, report.unknown_rows], [expected.edits.length, 0], "edits and unknown rows");
  const truth = (file?: string | null): string | null =>
    file ? fs.readFileSync(path.join(scenario, file), "utf8") : null;
  const stored = (hash?: string | null): string | null =>
    hash ? fs.readFileSync(path.join(workspace, ".papa-yu/objects", hash), "utf8") : null;

  const counts = { misses: 0, right: 0 };
  for (const edit of expected.edits as ExpectedEdit[]) {
    const check = (isRight: unknown, what: string): void =>
      assert.ok(isRight, `${expected.agent} ${name} ${edit.call_id}: ${what}`);
    const trace = traces.find(({ agent }) => agent?.call_id === edit.call_id);
    assert.ok(trace, `${edit.call_id} has no trace`);
    const [attempt] = trace.attempts;
    const isTrue =
      stored(attempt?.targets.find((target) => target.path === edit.path)?.sha256) === truth(edit.file_before);
    check(trace.source === expected.agent && [null, expected.version].includes(trace.agent?.version), "agent");
    check(trace.goal === expected.command.find((word: string) => word.includes(" ")), "goal");
    check(trace.model && trace.session_id && trace.usage, "model, session and tokens");
    check(trace.outcome === (edit.agent_reported_success ? "applied" : "failed"), "outcome");
    check(trace.file_text !== "exact" || isTrue, "a wrong text is called exact");
    if (edit.agent_reported_success) {
      const kinds = trace.damage?.map(({ kind }) => kind) ?? [];
      const after = stored(trace.files[0]?.sha256_after);
      check(!edit.file_after || after === truth(edit.file_after), "the text after it");
      check(kinds.includes("ambiguous") === (edit.accepted_despite === "ambiguous"), "ambiguity");
      // Gemini CLI indents what it lets through, and the others write it as sent.
      const breaks = edit.accepted_despite === "indentation" && expected.agent !== "gemini-cli";
      check(kinds.includes("syntax") === breaks, "syntax damage");
      continue;
    }
    const [failure] = attempt?.failures ?? [];
    // A trace names the file from the project's root.
    const error = edit.agent_error?.replaceAll(`${expected.cwd}/`, "").trim();
    check(error && trace.agent?.error?.includes(error), "the agent's error");
    check(failure?.path === edit.path, "the failing file");
    check(!isTrue || (CAUSES[edit.cause ?? ""]?.includes(failure?.cause ?? "") ?? true), `the cause ${failure?.cause}`);
    counts.misses += 1;
    if (isTrue && trace.file_text !== "unknown") counts.right += 1;
  }
  return counts;
}

/** A chat has no known truth, but it says itself how many blocks it has, and how many of them missed. */
function checkChat(file: string): void {
  const count = (pattern: RegExp): number => fs.readFileSync(file, "utf8").match(pattern)?.length ?? 0;
  const { report, traces } = importInto(newFolder(), file);
  const expected = [count(/^<<<<<<< SEARCH$/gm), count(/^> ## SearchReplaceNoExactMatch/gm)];
  assert.deepEqual([report.imported, report.failed], expected, path.basename(file));
  assert.ok(
    traces.every(
      ({ source, model, file_text }) => source === "aider" && model && /partial|unknown/.test(file_text ?? ""),
    ),
  );
  console.log(`aider ${path.basename(file)}: ${report.imported} edits, of which ${report.failed} missed`);
}

function filesIn(folder: string, extension: string): string[] {
  const names = fs.readdirSync(path.join(samples, folder)).filter((name) => name.endsWith(extension));
  assert.ok(names.length > 0, `${folder} has no samples`);
  return names.map((name) => path.join(samples, folder, name));
}

try {
  for (const archive of filesIn("agent-logs", ".tar.gz")) {
    const folder = newFolder();
    run("tar", "-xzf", archive, "-C", folder);
    const runs = fs
      .readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((file) => path.basename(file) === "expected.json");
    const counts = runs.map((file) => checkRun(path.join(folder, file, "../.."), path.basename(path.dirname(file))));
    const [misses, right] = (["misses", "right"] as const).map((key) =>
      counts.reduce((sum, each) => sum + each[key], 0),
    );
    console.log(
      `${path.basename(archive, ".tar.gz")}: ${runs.length} runs, the true text for ${right} of ${misses} misses`,
    );
    assert.ok(misses && right && right >= 0.75 * misses, "fewer than three misses in four have their true text");
  }
  for (const file of filesIn("aider-logs", ".md")) checkChat(file);
} finally {
  fs.rmSync(scratch, { recursive: true, force: true });
}
