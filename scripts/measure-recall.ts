// How often a first prompt holds the file that needs changing: `npm run recall -- REPOSITORY… [--commits=100]`.
//
// Each of a repository's latest commits that changes exactly one source file is a case. Its message is the request, its
// parent is the workspace, and the settings are the defaults. Tests and manuals that it also changes don't count.
// With `--reports=FILE`, a JSON list in SWE-bench's format, the cases are its bug reports whose commit the repository has.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { parsePatch } from "diff";
import { advance } from "../lib/run/advance";
import { buildPrompt, promptText } from "../lib/run/prompts/build-prompt";
import { budgetOf, newRun } from "../lib/runner/new-run";
import { gatherContext } from "../lib/session/context/gather-context";
import { defaultSettings } from "../lib/settings/settings";
import { openWorkspace, type Workspace } from "../lib/workspace/workspace";
import { median } from "./bench/measure";

interface Case {
  /** The commit that is the workspace. */
  base: string;
  request: string;
  file: string;
  /** The change that was made, as a diff. */
  diff: () => string;
}

interface Outcome {
  isNamed: boolean;
  hasText: boolean;
  hasChangedLine: boolean;
  chars: number;
}

const SOURCE = /\.(py|[cm]?[jt]sx?|go|rs|java|kt|scala|rb|php|c|cc|cpp|h|hpp|cs|swift|ex|lua|vue|svelte)$/;
const NOT_PRODUCT = /(^|\/)(tests?|testing|__tests__|specs?|docs?|examples?|bench\w*)\/|(^|\/)test_|[._](test|spec)\./;
const TRAILER = /^[\w-]+-by: .*$/gim;
const MIN_WORDS = 5;

function git(folder: string, ...words: string[]): string {
  return execFileSync("git", ["-C", folder, ...words], { encoding: "utf8", maxBuffer: 2 ** 28, stdio: "pipe" });
}

function casesOf(clone: string, count: number): Case[] {
  const log = git(
    clone,
    "log",
    "--no-merges",
    "--no-renames",
    `-${count * 30}`,
    "--name-status",
    "--format=%x01%H%x02%B%x02",
  );
  return log
    .split("\x01")
    .flatMap((entry): Case[] => {
      const [commit = "", message = "", changes = ""] = entry.split("\x02");
      const request = message.replace(TRAILER, "").trim();
      const [only, ...more] = changes
        .split("\n")
        .filter((line) => SOURCE.test(line) && !NOT_PRODUCT.test(line.slice(2)));
      const isCase = only?.startsWith("M") && more.length === 0 && request.split(/\s+/).length >= MIN_WORDS;
      const file = only?.slice(2) ?? "";
      const diff = (): string => git(clone, "diff", `${commit}^`, commit, "--", file);
      return isCase ? [{ base: `${commit}^`, request, file, diff }] : [];
    })
    .slice(0, count);
}

function reportedCasesOf(clone: string, reports: string): Case[] {
  const all: Record<"base_commit" | "problem_statement" | "patch" | "created_at", string>[] = JSON.parse(
    fs.readFileSync(reports, "utf8"),
  );
  const commits = new Set(git(clone, "rev-list", "--all").split("\n"));
  // In the order of time, each checkout changes few files.
  return all
    .filter(({ base_commit }) => commits.has(base_commit))
    .sort((first, second) => first.created_at.localeCompare(second.created_at))
    .map(({ base_commit: base, problem_statement: request, patch }) => {
      return { base, request, file: /^--- a\/(.*)/m.exec(patch)?.[1] ?? "", diff: () => patch };
    });
}

/** The lines of the old file that a diff removes, or adds others after. */
function changedLines(diff: string): number[] {
  return parsePatch(diff)
    .slice(0, 1)
    .flatMap(({ hunks }) =>
      hunks.flatMap(({ oldStart, lines }) => {
        let line = oldStart - 1;
        return lines.flatMap(([sign]) => {
          if (sign === " " || sign === "-") line += 1;
          return sign === "+" || sign === "-" ? Math.max(1, line) : [];
        });
      }),
    );
}

async function outcomeOf(workspace: Workspace, { base, request: goal, file, diff }: Case): Promise<Outcome> {
  git(workspace.root, "checkout", "--quiet", "--force", base);
  const settings = defaultSettings();
  const gathered = await gatherContext({ workspace, settings }, { goal, picks: [], earlier: [], research: null });
  const { state } = newRun(settings, { goal, mode: "plan" }, { source: "session" });
  const briefing = { history: [], remark: null, seen: [], budget: budgetOf(settings) };
  const prompt = buildPrompt(advance(state, { type: "context", ...gathered }, 0), briefing);

  const { shown = [], origin } = prompt.report.files.find((each) => each.path === file) ?? {};
  const changed = changedLines(diff());
  return {
    isNamed: origin === "named",
    hasText: shown.length > 0,
    hasChangedLine: changed.some((line) => shown.some(({ start, end }) => start <= line && line <= end)),
    chars: promptText(prompt.messages).length,
  };
}

function figuresOf(outcomes: Outcome[]): Record<string, string | number> {
  const share = (key: keyof Outcome): string =>
    `${Math.round((100 * outcomes.filter((outcome) => outcome[key]).length) / outcomes.length)}%`;
  return {
    requests: outcomes.length,
    "name the file": share("isNamed"),
    "its text is sent": share("hasText"),
    "a changed line is sent": share("hasChangedLine"),
    "median characters": median(outcomes.map(({ chars }) => chars)),
  };
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { commits: { type: "string", default: "100" }, reports: { type: "string" } },
});
const count = Number(values.commits);
if (positionals.length === 0 || !Number.isInteger(count) || count < 1) {
  console.error("Usage: npm run recall -- REPOSITORY… [--commits=100] [--reports=FILE]");
  process.exit(2);
}

const results = new Map<string, Outcome[]>();
for (const repository of positionals) {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "papayu-recall-"));
  try {
    git(scratch, "clone", "--quiet", "--shared", path.resolve(repository), "clone");
    const workspace = openWorkspace(path.join(scratch, "clone"), path.join(scratch, "home"));
    if (!workspace.ok) throw new Error(workspace.message);
    const outcomes: Outcome[] = [];
    const { root } = workspace.value;
    const cases = values.reports ? reportedCasesOf(root, values.reports) : casesOf(root, count);
    for (const each of cases) outcomes.push(await outcomeOf(workspace.value, each));
    results.set(repository, outcomes);
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}
results.set("all", [...results.values()].flat());
console.table(Object.fromEntries([...results].map(([name, outcomes]) => [name, figuresOf(outcomes)])));
