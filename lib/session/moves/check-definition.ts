// A change can make any check pass, by changing what the check runs. This finds the files in which one does.
import path from "node:path";
import { type Change, newTextOf, oldEntryOf, pathsOfChange } from "../../engine/change";
import { hunksOf } from "../../engine/text/hunks";
import { isRecord } from "../../protocol/is-record";
import type { Proposal } from "../../run/run-state";
import { readIfRegular } from "../../system/read-regular-file";
import type { Workspace } from "../../workspace/workspace";

const MAX_SCRIPT_BYTES = 1024 * 1024;
const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];
const PACKAGE_RUNNER = /^(npm|npx|pnpm|yarn|bun|bunx)$/;
const INTERPRETER = /^((ba|z|da)?sh|source|\.|node|tsx|ts-node|deno|bun|python[\d.]*|ruby|perl|php|pwsh)$/;
/** What may stand before the program of a command, or between an interpreter and its script. */
const PREFIX = /^(\w+=.*|-.*|\d+\w?|!|env|exec|time|timeout|nice|npx|uv|poetry|run|if|then|else|do|cross-env)$/;
/** After these, an interpreter runs no script: the files that follow are only parsed, or are tests. */
const NO_SCRIPT = /^(-n|-c|-m|-l|-e|-p|--check|--test|test|check|lint)$/;
const TAKES_VALUE = /^(-r|--require|--import|--loader|-o)$/;
const TEST_FILE = /(^|[/._-])(tests?|specs?)([/._-]).*(?<!sh)$/i;
const ENDS_EARLY = /\b(exit|quit|skip|only)\b/;

/** Tools, and the files that hold nothing but what they are to do. */
const CONFIGURATION: [tool: RegExp, file: RegExp][] = [
  [PACKAGE_RUNNER, /^(\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.cjs)$/],
  [
    /^(jest|vitest|vite|playwright|ava|mocha|eslint|karma)$/,
    /^((jest|vitest|vite|playwright|ava|eslint|karma)\.conf(ig)?\.\w+|\.mocharc.*)$/,
  ],
  [/^just$/, /^\.?[Jj]ustfile$/],
  [/^cargo$/, /^build\.rs$/],
  [/^(pytest|tox)$/, /^((pytest|tox)\.ini|conftest\.py)$/],
];

/** Tools, their files that also list dependencies, and the parts of those that say what is run. */
const MANIFESTS: [tool: RegExp, file: RegExp, part: RegExp][] = [
  [
    /^(cargo|pytest|tox|python[\d.]*|uv|poetry|ruff|mypy)$/,
    /^(Cargo\.toml|pyproject\.toml|setup\.cfg)$/,
    /^\[+(?!.*dep)[^\]\n]*(test|tox|script|task|ruff|mypy|coverage|lib|bin)[^\]\n]*\]+(\n[^[\n].*|\n)*/gm,
  ],
  [
    /^(gradlew?|mvnw?)$/,
    /\.gradle(\.kts)?$|^pom\.xml$/,
    /^.*(skip|exclude|enabled|ignoreFailures|FailureIgnore|onlyIf).*/gim,
  ],
  [/^deno$/, /^deno\.jsonc?$/, /"(tasks|test)"\s*:\s*\{[^}]*\}/g],
  [/^g?make$/, /^(GNUmakefile|[Mm]akefile|.+\.mk)$/, /^[^#\n].*/gm],
];

/** What a check reaches: every word of its commands, and the files that it executes. */
interface Reach {
  words: Set<string>;
  executed: Set<string>;
}

/** The paths at which a proposal alters what a check runs. To add a test or a dependency is not to. */
export function changesToCheck(workspace: Workspace, command: string, { changes, snapshots }: Proposal): string[] {
  const { words, executed } = reachOf(workspace, command);
  const tools = [...words].map((word) => path.posix.basename(word));
  const uses = (tool: RegExp): boolean => tools.some((name) => tool.test(name));

  function alters(change: Change, file: string): boolean {
    const old = file === change.path ? oldEntryOf(change, changes, snapshots) : undefined;
    const [before, after] = [old?.type === "text" ? old.text : "", newTextOf(change) ?? ""];
    const name = path.posix.basename(file);
    if (change.op === "delete_folder") return [...executed].some((script) => script.startsWith(`${file}/`));
    if (executed.has(file)) return !(TEST_FILE.test(file) && onlyAddsTests(before, after));
    // A file that only moves changes nothing, but at the top, where the tools look.
    if (change.op === "move" && change.text === undefined && file !== name) return false;
    if (name === "package.json") return before !== "" && runPart(before, words) !== runPart(after, words);
    if (CONFIGURATION.some(([tool, pattern]) => uses(tool) && pattern.test(name))) return true;
    const part = MANIFESTS.find(([tool, pattern]) => uses(tool) && pattern.test(name))?.[2];
    const partOf = (text: string): string =>
      (part ? (text.replaceAll("\r", "").match(part) ?? []) : []).join("").trim();
    return partOf(before) !== partOf(after);
  }
  return [...new Set(changes.flatMap((change) => pathsOfChange(change).filter((file) => alters(change, file))))];
}

function onlyAddsTests(before: string, after: string): boolean {
  const lines = hunksOf(before, after).flatMap((hunk) => hunk.lines);
  return !lines.some(
    (line) => line.startsWith("-") || (before !== "" && line.startsWith("+") && ENDS_EARLY.test(line)),
  );
}

/** The scripts of a package.json that these words call, and the settings that it holds for the tools that they name. */
function runPart(manifest: string, words: Set<string>): string {
  const fields = parseObject(manifest);
  return JSON.stringify([calledScripts(fields, words), Object.entries(fields).filter(([key]) => words.has(key))]);
}

function calledScripts({ scripts }: Record<string, unknown>, words: Set<string>): [string, unknown][] {
  if (![...words].some((word) => PACKAGE_RUNNER.test(word) || word === "--run")) return [];
  // `npm t` is `npm test`, and script runners take patterns such as `test:*`.
  const names = [...words].map((word) => (word === "t" ? "test" : word));
  const isCalled = (name: string): boolean =>
    names.some((word) => word === name || (/.\*$/.test(word) && name.startsWith(word.replace(/\*+$/, ""))));
  return Object.entries(isRecord(scripts) ? scripts : {})
    .filter(([name]) => isCalled(name) || isCalled(name.replace(/^(pre|post)/, "")))
    .sort();
}

/** Package scripts, recipes and shell scripts call one another, so they are followed until nothing new turns up. */
function reachOf(workspace: Workspace, command: string): Reach {
  const read = (file: string): string =>
    /^(\/|\.\.\/)/.test(file)
      ? ""
      : new TextDecoder().decode(readIfRegular(path.join(workspace.root, file), MAX_SCRIPT_BYTES) ?? undefined);
  const manifest = parseObject(read("package.json"));
  const reach: Reach = { words: new Set(), executed: new Set() };
  const sources = new Set([command]);
  for (const source of sources) {
    let folder = "";
    for (const words of commandsOf(source)) {
      for (const word of words) reach.words.add(word);
      const [program = "", next = ""] = words.filter(
        (word, at) => !PREFIX.test(word) && !TAKES_VALUE.test(words[at - 1] ?? ""),
      );
      if (program === "cd") folder = path.posix.join(folder, next);
      const isInterpreted = INTERPRETER.test(path.posix.basename(program));
      const isInline =
        isInterpreted &&
        words
          .slice(0, words.indexOf(next) + 1)
          .some((word) => NO_SCRIPT.test(word) && !(word === "-e" && program.endsWith("sh")));
      if (isInline && words.includes("-c")) sources.add(next);
      const script = isInterpreted ? !isInline && next : program.includes("/") && program;
      if (!script) continue;
      const file = path.posix.join(folder, path.isAbsolute(script) ? path.relative(workspace.root, script) : script);
      // Node finds `test` as test.js.
      for (const ending of ["", ".js", "/index.js"]) reach.executed.add(file + ending);
      const text = read(file);
      if (/sh$/.test(program) || /^#!.*sh\b/.test(text)) sources.add(text);
    }
    for (const [, body] of calledScripts(manifest, reach.words)) sources.add(String(body));
    if (reach.words.has("make"))
      sources.add(MAKEFILES.flatMap((name) => read(name).match(/(?<=^\t[@-]?)[^@-].*/gm) ?? []).join("\n"));
  }
  return reach;
}

/** The simple commands of a shell text, each as its words. */
function commandsOf(source: string): string[][] {
  const commands: string[][] = [[]];
  for (const word of source.match(/"[^"]*"|'[^']*'|#.*|[;&|()\n]|[^\s;&|()<>"']+/g) ?? []) {
    if (/^[;&|()\n#]/.test(word)) commands.push([]);
    else commands.at(-1)?.push(word.replace(/^["']|["']$/g, ""));
  }
  return commands;
}

function parseObject(json: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(json.replace(/^\uFEFF/, ""));
    return isRecord(value) ? value : {};
  } catch {
    return {};
  }
}
