import path from "node:path";
import ignore, { type Ignore } from "ignore";
import { readIfRegular } from "../../system/read-regular-file";
import type { Workspace } from "../workspace";

const MAX_GITIGNORE_BYTES = 256 * 1024;
/** Each `**` multiplies the work of a failing match, so a cloned repository's rule with more could hang us. */
const MAX_GLOBSTARS = 3;
const GENERATED_FOLDERS = new Set(["dist", "build", "vendor", "node_modules"]);
const LOCK_FILE = /\.lock(b|file)?$|^(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum)$/;

/** Whether a path with no link in it is git-ignored or generated. */
type GeneratedTest = (relative: string, isFolder: boolean) => boolean;

interface RuleSet {
  /** The folder of its .gitignore, with a closing slash; empty for the root. */
  base: string;
  rules: Ignore;
}

/** Makes the test for one pass over a workspace: each .gitignore is read at most once, when it is first needed. */
export function generatedTest(workspace: Workspace): GeneratedTest {
  const known = new Map<string, RuleSet[] | null>();

  /** The rule sets that hold in a folder, the nearest first; null if the folder is itself left out. */
  function rulesIn(folder: string): RuleSet[] | null {
    let sets = known.get(folder);
    if (sets !== undefined) return sets;
    if (folder === ".") sets = [...load("", ".gitignore"), ...load("", ".git/info/exclude")];
    else if (isGenerated(folder, true)) sets = null;
    else sets = [...load(`${folder}/`, ".gitignore"), ...(rulesIn(path.posix.dirname(folder)) ?? [])];
    known.set(folder, sets);
    return sets;
  }

  function load(base: string, name: string): RuleSet[] {
    const bytes = readIfRegular(path.join(workspace.root, base, name), MAX_GITIGNORE_BYTES);
    if (!bytes) return [];
    const rules = ignore({ ignorecase: false, allowRelativePaths: true });
    const lines = new TextDecoder().decode(bytes).split(/\r?\n/);
    return [{ base, rules: rules.add(lines.filter((line) => line.split("**").length - 1 <= MAX_GLOBSTARS)) }];
  }

  function isGenerated(relative: string, isFolder: boolean): boolean {
    const name = path.posix.basename(relative);
    if (isFolder ? GENERATED_FOLDERS.has(name) : LOCK_FILE.test(name)) return true;
    const sets = rulesIn(path.posix.dirname(relative));
    return sets === null || isIgnored(sets, isFolder ? `${relative}/` : relative);
  }

  return (relative, isFolder) => relative !== "." && isGenerated(relative, isFolder);
}

/** As in git, the nearest .gitignore that speaks of a path decides. */
function isIgnored(sets: RuleSet[], relative: string): boolean {
  for (const [index, { base, rules }] of sets.entries()) {
    const { ignored, unignored } = rules.test(relative.slice(base.length));
    if (unignored && relative.endsWith("/")) takeBack(sets.slice(index + 1), relative);
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** Farther rules would go on ignoring all below a folder that a nearer one has taken back, so they are told of it. */
function takeBack(farther: RuleSet[], folder: string): void {
  for (const { base, rules } of farther) rules.add(`!/${folder.slice(base.length).replace(/[\\*?[]/g, "\\$&")}`);
}
