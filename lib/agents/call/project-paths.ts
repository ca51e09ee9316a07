// A log names files as its own machine did. A trace names them from the project's root.
import path from "node:path";

/** Somebody's home folder, on Linux, macOS, Windows or WSL. */
const HOME = /^(?:\/mnt\/[a-z]|\/[a-z]|[a-z]:|\/var)?\/(?:(?:home|users)\/[^/]+|root)(?=\/|$)/i;
/** Claude Code and pi name a project's folder after its whole path, with dashes. */
const DASHED_HOME = /(?<=\/)(?:-+|[a-z]--)(?:home|users)-[^-/]+/i;

/** A path with forward slashes, taken from `folder` unless it is absolute. It may be of another machine. */
export function pathFrom(folder: string | null | undefined, given: string): string {
  const file = slashed(given);
  const isAbsolute = /^(?:[a-z]:)?\//i.test(file);
  return path.posix.join(isAbsolute || !folder ? "" : slashed(folder), file);
}

/** Windows may put `\\?\` before a long path. */
function slashed(given: string): string {
  return given.replaceAll("\\", "/").replace(/^\/\/\?\/(UNC(?=\/))?/, "");
}

/** The name of a file in a trace. Nothing is written there, so what lies outside `root` just loses its leading part. */
export function relativePath(given: string, root: string): string {
  const top = pathFrom(null, `${root}/`);
  // Git Bash spells `C:\` as `/c/`.
  const whole = pathFrom(null, /^[a-z]:/i.test(top) ? given.replace(/^\/([a-z])\//i, "$1:/") : given);
  // The root may itself be a worktree, or lie in one.
  const [file, project] = [inProject(whole), inProject(top)];
  return (
    below(file, project) ??
    below(whole, top) ??
    inWorktreeOf(whole, project) ??
    whole
      .replace(HOME, "")
      .replace(DASHED_HOME, "")
      .replace(/^(?:[a-z]:\/|~?\/|\.\.\/)+/i, "")
  );
}

/** A path in a worktree as the same path in its project, for worktrees that lie where agents and editors put them. */
export function inProject(file: string): string {
  // `app/.claude/worktrees/x`, `app/.worktrees/x`, and `app.worktrees/x` or `app__worktrees/x` beside it.
  return file.replace(/(?:\/\.(?!codex|cursor)\w+\/worktrees|\/\.worktrees|(?<=[^/._-])[._-]+worktrees)\/[^/]+/, "");
}

/** Codex keeps the worktrees of all projects together, as `worktrees/ID/app`, and Cursor as `worktrees/app/ID`. */
export function inWorktreeOf(file: string, root: string): string | null {
  const [, first, second, rest = ""] = /\/worktrees\/([^/]+)\/([^/]+)(?:\/(.*))?$/.exec(file) ?? [];
  return [first, second].includes(path.posix.basename(root)) ? rest : null;
}

/** Letter case does not count on Windows. */
function below(file: string, folder: string): string | null {
  const start = file.slice(0, folder.length);
  const isInside = /^[a-z]:/i.test(folder) ? start.toLowerCase() === folder.toLowerCase() : start === folder;
  return isInside ? file.slice(folder.length) : null;
}

/** A sentence of an agent's with each of these files under its name in the trace, and `~` for any other's home folder. */
export function withNames(sentence: string, names: Map<string, string>): string {
  let named = sentence;
  for (const [given, name] of names) {
    // On Windows one path may have slashes of both kinds.
    const spelling = given.replace(/[^\w/]/g, "\\$&").replaceAll("/", "[/\\\\]");
    named = named.replace(new RegExp(spelling, "g"), () => name);
  }
  return named.replace(/(?<![\w.])(?:[a-z]:)?[/\\](?:home|users)[/\\][^/\\\s]+/gi, "~");
}
