import { existsSync } from "node:fs";
import path from "node:path";
import ignore, { type Ignore } from "ignore";
import { isCredentialPath, isDependencyPath } from "../../protocol/paths";
import { sha256 } from "../../protocol/sha256";
import { readIfRegular } from "../../system/read-regular-file";
import { realPathSoFar, type Workspace } from "../workspace";
import { type GitRules, leadOf, type Repository, repositoryAround, repositoryAt, rulesOf } from "./git-repository";

const MAX_GITIGNORE_BYTES = 4 * 1024 * 1024;
/** Each `**` multiplies the work of a failing match, so a cloned repository's rule with more could hang us. */
const MAX_GLOBSTARS = 3;
const GENERATED_FOLDERS = new Set(["dist", "build", "vendor", "node_modules"]);
export const LOCK_FILE = /\.lock(b|file)?$|^(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum)$/;

interface GeneratedTest {
  /** Whether a path with no link in it is git-ignored, generated, or a well-known file of credentials. */
  (relative: string, isFolder: boolean): boolean;
  /** Stays the same for as long as the answers for a folder's entries do. The folder is "" or ends with a slash. */
  versionIn(folder: string): string;
}

interface RuleSet {
  /** The folder that its rules start from. */
  base: string;
  rules: Ignore;
}

/** What holds in one folder. Folders are named from the top of the outermost repository, with a closing slash. */
interface Scope {
  /** The nearest first. */
  sets: RuleSet[];
  /** The folder is ignored, and is open only for the files that git tracks in it. */
  isIgnored: boolean;
  git: (GitRules & { base: string }) | null;
  version: string;
}

/**
 * Makes the test for one pass over a workspace: each .gitignore is read at most once, when it is first needed.
 * @param moved A folder that is about to move. The answers are for afterwards, when its .gitignore files have moved too.
 */
export function generatedTest(workspace: Workspace, moved?: { from: string; to: string }): GeneratedTest {
  const outermost = repositoryAround(workspace.root);
  const top = outermost?.top ?? workspace.root;
  const lead = leadOf({ top }, workspace.root);
  const known = new Map<string, Scope | null>();

  /** Null if all in the folder is left out. */
  function scopeOf(folder: string): Scope | null {
    if (!known.has(folder)) known.set(folder, folder === "" ? topScope(folder, outermost) : innerScope(folder));
    return known.get(folder) ?? null;
  }

  /** The rules of an outer repository end where a submodule or another repository begins. */
  function topScope(base: string, repository: Repository | null): Scope {
    let scope: Scope = { sets: [], isIgnored: false, git: null, version: "" };
    if (repository) {
      const git = { ...rulesOf(repository), base };
      scope = { ...scope, git, version: `${git.stamp} ${git.ignoresCase}` };
      // Unlike a .gitignore, these are followed if they are links.
      for (const file of git.excludes.toReversed()) scope = withRules(scope, base, realPathSoFar(file));
    }
    return withRules(scope, base, `${top}/${base}.gitignore`);
  }

  function innerScope(folder: string): Scope | null {
    const name = folder.slice(0, -1);
    const outer = scopeOf(folderOf(name));
    if (!outer) return null;
    const isIgnored = outer.isIgnored || isMatched(outer.sets, folder);
    const isOutput = folder.length > lead.length && GENERATED_FOLDERS.has(path.posix.basename(name));
    if ((isIgnored || isOutput) && !isTracked(outer, name)) return null;
    const repository = repositoryAt(`${top}/${name}`);
    if (repository) return topScope(folder, repository);
    const isMoved = moved && folder.startsWith(`${lead}${moved.to}/`);
    const liesIn = isMoved ? lead + moved.from + folder.slice(lead.length + moved.to.length) : folder;
    return withRules({ ...outer, isIgnored }, folder, `${top}/${liesIn}.gitignore`);
  }

  function isGenerated(relative: string, isFolder: boolean): boolean {
    if (relative === ".") return scopeOf(lead) === null;
    const name = lead + relative;
    if (isFolder) return scopeOf(`${name}/`) === null;
    const scope = scopeOf(folderOf(name));
    if (!scope || LOCK_FILE.test(path.posix.basename(name)) || isCredentialPath(relative)) return true;
    return (scope.isIgnored || isMatched(scope.sets, name)) && !isTracked(scope, name);
  }

  return Object.assign(isGenerated, { versionIn: (folder: string) => scopeOf(lead + folder)?.version ?? "closed" });
}

/** Whether a path lies in an installed package. A `vendor` in a folder that is itself ignored may be anything. */
export function isInstalled(workspace: Workspace, relative: string): boolean {
  if (!isDependencyPath(relative)) return false;
  const above = /^(.+?)\/(?:vendor|Pods)\//.exec(relative)?.[1];
  return above === undefined || isDependencyPath(`${above}/`) || !generatedTest(workspace)(above, true);
}

function folderOf(name: string): string {
  return name.slice(0, name.lastIndexOf("/") + 1);
}

function isTracked({ git }: Scope, name: string): boolean {
  return git?.tracks(name.slice(git.base.length)) ?? false;
}

function withRules(scope: Scope, base: string, file: string): Scope {
  // Most folders have no rules, and a failed read costs several times what this look does.
  const bytes = existsSync(file) && readIfRegular(file, MAX_GITIGNORE_BYTES);
  if (!bytes) return scope;
  const text = new TextDecoder().decode(bytes);
  const rules = ignore({ ignorecase: scope.git?.ignoresCase ?? false, allowRelativePaths: true });
  rules.add(asBytes(text).split(/\r?\n/).flatMap(affordable));
  return { ...scope, sets: [{ base, rules }, ...scope.sets], version: sha256(`${scope.version}\0${base}\0${text}`) };
}

/** In git, `?` and `[…]` match one byte, and only ASCII has letter case. So each other byte gets a private character. */
function asBytes(text: string): string {
  return text.replace(/\P{ASCII}/gu, (character) =>
    String.fromCharCode(...Array.from(Buffer.from(character), (byte) => 0xe000 + byte)),
  );
}

/** A rule with too many `**` gives way to one that ignores more, never less. */
function affordable(rule: string): string[] {
  const parts = rule.split("**");
  if (parts.length - 1 <= MAX_GLOBSTARS) return [rule];
  return rule.startsWith("!") ? [] : [[...parts.slice(0, MAX_GLOBSTARS), parts.at(-1)].join("**")];
}

/** As in git, the nearest file of rules that speaks of a path decides. */
function isMatched(sets: RuleSet[], name: string): boolean {
  for (const [index, { base, rules }] of sets.entries()) {
    const { ignored, unignored } = rules.test(asBytes(name.slice(base.length)));
    if (unignored && name.endsWith("/")) takeBack(sets.slice(index + 1), name);
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** Farther rules would go on ignoring all below a folder that a nearer one has taken back, so they are told of it. */
function takeBack(farther: RuleSet[], folder: string): void {
  for (const { base, rules } of farther)
    rules.add(`!/${asBytes(folder.slice(base.length)).replace(/[\\*?[]/g, "\\$&")}`);
}
