// What git knows that a folder's files don't tell: its settings, which files it tracks, and their last commit.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import { readIfRegular } from "../../system/read-regular-file";
import { toolLaunch } from "../check/user-environment";
import { stampAt } from "./stamp";

export interface Repository {
  /** The root of its working tree. */
  top: string;
  gitFolder: string;
}

/** What decides, beside the .gitignore files, whether git ignores a path. */
export interface GitRules {
  /** The files of rules that hold everywhere, the stronger first. */
  excludes: string[];
  ignoresCase: boolean;
  /** Changes whenever git's index does. */
  stamp: number;
  /** Whether git tracks this path or something below it. */
  tracks(relative: string): boolean;
}

const GIT_TIMEOUT_MS = 10_000;
const MAX_POINTER_BYTES = 4096;
/** Reading forty files for one prompt should not start git forty times. */
const SETTINGS_KEPT_MS = 2000;
/** A cloned repository's configuration can name programs. These are the ways in which listing files could start one. */
const RUN_NOTHING = ["--no-pager", "-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null"];
const FETCH_NOTHING = { GIT_ALLOW_PROTOCOL: "none", GIT_NO_LAZY_FETCH: "1", GIT_OPTIONAL_LOCKS: "0" };

const EMPTY_VARIABLE = "PAPAYU_NO_FILTER";

const knownRules = new Map<string, GitRules & { until: number }>();

/** The repository whose working tree starts at this folder. In a linked worktree or a submodule, `.git` is a file. */
export function repositoryAt(top: string): Repository | null {
  const marker = path.join(top, ".git");
  if (!existsSync(marker)) return null;
  const gitFolder = path.resolve(top, pointerIn(marker)?.replace(/^gitdir: /, "") ?? marker);
  return existsSync(path.join(gitFolder, "HEAD")) ? { top, gitFolder } : null;
}

/** The nearest repository at or above a folder. */
export function repositoryAround(folder: string): Repository | null {
  const parent = path.dirname(folder);
  return repositoryAt(folder) ?? (parent === folder ? null : repositoryAround(parent));
}

export function rulesOf(repository: Repository): GitRules {
  const { top, gitFolder } = repository;
  const stamp = stampAt(path.join(gitFolder, "index"));
  const known = knownRules.get(gitFolder);
  if (known?.stamp === stamp && known.until > Date.now()) return known;

  const home = process.env.HOME || process.env.USERPROFILE || "/";
  const usual = path.join(process.env.XDG_CONFIG_HOME || path.join(home, ".config"), "git");
  const common = path.resolve(gitFolder, pointerIn(path.join(gitFolder, "commondir")) ?? ".");
  const question = ["config", "-z", "--path", "--get-regexp", "^core\\.(excludesfile|ignorecase)$"];
  const listed = askGit(repository, question);
  const values = new Map(listed.split("\0").map((entry) => entry.split("\n", 2) as [string, string | undefined]));
  const rules = {
    excludes: [
      path.join(common, "info", "exclude"),
      path.resolve(top, values.get("core.excludesfile") ?? `${usual}/ignore`),
    ],
    ignoresCase: /^(true|yes|on|1)$/i.test(values.get("core.ignorecase") ?? ""),
    stamp,
    tracks: known?.stamp === stamp ? known.tracks : trackedTest(repository),
    until: Date.now() + SETTINGS_KEPT_MS,
  };
  knownRules.set(gitFolder, rules);
  return rules;
}

/** Where git is missing or fails, nothing counts as tracked, so more is left out and never less. */
function trackedTest(repository: Repository): GitRules["tracks"] {
  let paths: Set<string> | undefined;
  return (relative) => {
    paths ??= withFolders(askGit(repository, ["ls-files", "-z"]).normalize("NFC").split("\0"));
    return paths.has(relative.normalize("NFC"));
  };
}

/** The branch, and each changed or untracked file below a folder, with its two-letter code. Null if git can't say. */
export function gitStatus(folder: string): { branch: string; changes: { code: string; path: string }[] } | null {
  const repository = repositoryAround(folder);
  if (!repository) return null;
  const lead = leadOf(repository, folder);
  // To compare a file, git would run the programs that its configuration names as filters.
  const filters = askGit(repository, ["config", "-z", "--name-only", "--get-regexp", "^filter\\."]).split("\0");
  const noFilters = filters.filter(Boolean).map((name) => `--config-env=${name}=${EMPTY_VARIABLE}`);
  const options = [
    "--porcelain",
    "-z",
    "--branch",
    "--no-renames",
    "--untracked-files=all",
    "--ignore-submodules=dirty",
  ];
  const command = [...noFilters, "--literal-pathspecs", "status", ...options, "--", lead || "."];
  const [branch, ...entries] = askGit(repository, command).split("\0").filter(Boolean);
  if (!branch) return null;
  const changes = entries.map((entry) => ({ code: entry.slice(0, 2), path: entry.slice(3 + lead.length) }));
  return { branch: branch.slice(3), changes };
}

/** A file below a folder as the last commit has it; null if it has none, or an empty one. */
export function committedText(folder: string, relative: string): string | null {
  const repository = repositoryAround(folder);
  if (!repository) return null;
  return askGit(repository, ["cat-file", "blob", `HEAD:${leadOf(repository, folder)}${relative}`]) || null;
}

/** A folder's path from the top of its repository, with a closing slash; empty for the top itself. */
export function leadOf({ top }: Pick<Repository, "top">, folder: string): string {
  return top === folder ? "" : `${path.relative(top, folder).replaceAll(path.sep, "/")}/`;
}

function withFolders(files: string[]): Set<string> {
  const paths = new Set<string>();
  for (let name of files) {
    for (; name !== "" && !paths.has(name); name = name.slice(0, Math.max(0, name.lastIndexOf("/")))) paths.add(name);
  }
  return paths;
}

/** What a git command prints. Empty if git is missing or fails. */
export function askGit({ top, gitFolder }: Repository, command: string[]): string {
  const { cwd, env } = toolLaunch();
  // Inside a hook, these point at the repository that ran the hook.
  const { GIT_INDEX_FILE, GIT_COMMON_DIR, GIT_OBJECT_DIRECTORY, GIT_CONFIG, ...inherited } = env;
  const place = ["-C", top, `--git-dir=${gitFolder}`, `--work-tree=${top}`];
  const { status, stdout } = spawnSync("git", [...RUN_NOTHING, ...place, ...command], {
    cwd,
    env: { ...inherited, ...FETCH_NOTHING, [EMPTY_VARIABLE]: "" },
    stdio: ["ignore", "pipe", "ignore"],
    encoding: "utf8",
    maxBuffer: Number.POSITIVE_INFINITY,
    timeout: GIT_TIMEOUT_MS,
    killSignal: "SIGKILL",
  });
  return status === 0 ? stdout : "";
}

function pointerIn(file: string): string | undefined {
  return readIfRegular(file, MAX_POINTER_BYTES)?.toString().trimEnd();
}
