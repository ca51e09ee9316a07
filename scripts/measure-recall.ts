// How often a first prompt holds the file that needs changing: `npm run recall -- REPOSITORY… [--commits=100]`.
//
// Each of a repository's latest commits that changes exactly one source file is a case. Its message is the request, its
// parent is the workspace, and the settings are the defaults. Tests and manuals that it also changes don't count.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { advance } from "../lib/run/advance";
import { buildPrompt, promptText } from "../lib/run/prompts/build-prompt";
import { budgetOf } from "../lib/runner/context-budget";
import { newRun } from "../lib/runner/new-run";
import { gatherContext } from "../lib/session/context/gather-context";
import { defaultSettings } from "../lib/settings/settings";
import { openWorkspace, type Workspace } from "../lib/workspace/workspace";
import { median } from "./bench/measure";

interface Case {
  commit: string;
  request: string;
  file: string;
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
      return only && isCase ? [{ commit, request, file: only.slice(2) }] : [];
    })
    .slice(0, count);
}

async function outcomeOf(workspace: Workspace, { commit, request: goal, file }: Case): Promise<Outcome> {
  git(workspace.root, "checkout", "--quiet", "--force", `${commit}^`);
  const settings = defaultSettings();
  const gathered = await gatherContext({ workspace, settings }, { goal, picks: [], earlier: [], research: null });
  const { state } = newRun(settings, { goal, mode: "plan" }, { source: "session" });
  const briefing = { history: [], remark: null, seen: [], budget: budgetOf(settings) };
  const prompt = buildPrompt(advance(state, { type: "context", ...gathered }, 0), briefing);

  const { shown = [], origin } = prompt.report.files.find((each) => each.path === file) ?? {};
  const hunks = git(workspace.root, "diff", "--unified=0", `${commit}^`, commit, "--", file).matchAll(/^@@ -(\d+)/gm);
  const changed = Array.from(hunks, ([, line]) => Math.max(1, Number(line)));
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
  options: { commits: { type: "string", default: "100" } },
});
const count = Number(values.commits);
if (positionals.length === 0 || !Number.isInteger(count) || count < 1) {
  console.error("Usage: npm run recall -- REPOSITORY… [--commits=100]");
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
    for (const each of casesOf(workspace.value.root, count)) outcomes.push(await outcomeOf(workspace.value, each));
    results.set(repository, outcomes);
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}
results.set("all", [...results.values()].flat());
console.table(Object.fromEntries([...results].map(([name, outcomes]) => [name, figuresOf(outcomes)])));
