// A change can make any check pass, by changing what the check runs. This finds the files in which one does.
import fs from "node:fs";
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
const SHELL = /^((ba|z|da|k)?sh|source|\.)$/;
const INTERPRETER = /^(node|tsx|ts-node|deno|bun|python[\d.]*|ruby|perl|php|pwsh|go|java)$/;
/** What may stand before the program of a command, or between an interpreter and its script. */
const PREFIX =
  /^(\w+=.*|-.*|\d+\w?|[!{]|env|exec|time|timeout|nice|npx|uv|poetry|bundle|run|if|then|else|do|cross-env)$/;
/** After these, an interpreter runs no script: the files that follow are only parsed, or are tests. */
const NO_SCRIPT = /^(-c|-l|-e|-p|--check|--test)$/;
const TAKES_VALUE = /^(-r|--require|--import|--loader|-[euxl]*o|-W|-X)$/;
const NAMES_FOLDER = /^(cd|pushd|-C|--prefix|--cwd|--dir|-w|--workspace)$/;
/** A folder that only the shell can work out, such as `$ROOT/` or `$(dirname "$0")/`. Every known folder stands for it. */
const COMPUTED_FOLDER = /\$(\w+|\{[^{}\n]*\}|\([^()\n]*\))"?\//g;
const TEST_FILE = /(^|[/._-])(tests?|specs?)([/._-]).*(?<!sh)$/i;
const IMPORT = /^-\s*(import|from|use|require)\b|= ?require\(/;
const ENDS_EARLY = /\b(_?exit|quit|skip|only)\((?![1-9])|^\+(return|exit|raise SystemExit)\b/;

/** Tools, and the files that hold nothing but what they are to do. */
const CONFIGURATION: [tool: RegExp, file: RegExp][] = [
  [PACKAGE_RUNNER, /^(\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.cjs)$/],
  [
    /^(jest|vitest|vite|playwright|ava|mocha|eslint|karma)$/,
    /^((jest|vitest|vite|playwright|ava|eslint|karma)\.conf(ig)?\.\w+|\.mocharc.*)$/,
  ],
  [/^(vue-)?tsc$/, /^tsconfig.*\.json$/],
  [/^rake$/, /^Rakefile$|\.rake$/],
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
  [/^(deno|composer)$/, /^(deno|composer)\.jsonc?$/, /"(tasks|test|scripts)"\s*:\s*\{[^}]*\}/g],
  [/^g?make$/, /^(GNUmakefile|[Mm]akefile|.+\.mk)$/, /^[^#\n].*/gm],
];

/** What a check reaches: every word of its commands, and the files that it executes. */
interface Reach {
  words: Set<string>;
  executed: Set<string>;
}

/** The paths at which a proposal alters what a check runs. To add a test or a dependency is not to. */
export function changesToCheck(workspace: Workspace, command: string, { changes, snapshots }: Proposal): string[] {
  // A tool such as turbo runs the scripts of packages that the command does not name.
  const packages = changes.map((change) => change.path).filter((file) => file.endsWith("/package.json"));
  const { words, executed } = reachOf(workspace, command, packages.map(path.posix.dirname));
  const tools = [...words].map((word) => path.posix.basename(word));
  const uses = (tool: RegExp): boolean => tools.some((name) => tool.test(name));

  function alters(change: Change, file: string): boolean {
    const old = file === change.path ? oldEntryOf(change, changes, snapshots) : undefined;
    const [before, after] = [old?.type === "text" ? old.text : "", newTextOf(change) ?? ""];
    const name = path.posix.basename(file);
    if (change.op === "delete_folder") return [...executed].some((script) => script.startsWith(`${file}/`));
    if (executed.has(snapshots[file]?.real_path ?? file) || executed.has(file))
      return !(TEST_FILE.test(file) && onlyAddsTests(before, after));
    // A file that only moves changes nothing, but at the top, where the tools look.
    if (change.op === "move" && change.text === undefined && file !== name) return false;
    if (name === "package.json")
      return (before !== "" || file === name) && runPart(before, words) !== runPart(after, words);
    if (CONFIGURATION.some(([tool, pattern]) => uses(tool) && pattern.test(name))) return true;
    const part = MANIFESTS.find(([tool, pattern]) => uses(tool) && pattern.test(name))?.[2];
    const partOf = (text: string): string =>
      (part ? (text.replaceAll("\r", "").match(part) ?? []) : []).join("").trim();
    return partOf(before) !== partOf(after);
  }
  return [...new Set(changes.flatMap((change) => pathsOfChange(change).filter((file) => alters(change, file))))];
}

/** A new test may need a wider import, and a last line gains its ending when one follows it. */
function onlyAddsTests(before: string, after: string): boolean {
  const lines =
    before === "" ? [] : hunksOf(`${before.trimEnd()}\n`, `${after.trimEnd()}\n`).flatMap((hunk) => hunk.lines);
  return !lines.some((line) =>
    line.startsWith("-") ? !IMPORT.test(line) : line.startsWith("+") && ENDS_EARLY.test(line),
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
function reachOf(workspace: Workspace, command: string, packages: string[]): Reach {
  const absolute = (file: string): string => path.resolve(workspace.root, file);
  const relative = (file: string): string => path.relative(workspace.root, absolute(file)).replaceAll(path.sep, "/");
  const read = (file: string): string =>
    relative(file).startsWith("../")
      ? ""
      : new TextDecoder().decode(readIfRegular(absolute(file), MAX_SCRIPT_BYTES) ?? undefined);
  // Only running a command would tell where it runs, so each name is looked for in every folder met so far.
  const folders = new Set([".", ...packages]);
  const placesOf = (name: string): string[] =>
    [...folders].map((folder) => relative(path.resolve(workspace.root, folder, name)));
  const reach: Reach = { words: new Set(), executed: new Set() };
  const sources = new Set([command]);
  for (const source of sources) {
    for (const words of commandsOf(source)) {
      if (/^(echo|printf)$/.test(words[0] ?? "")) continue;
      for (const [at, word] of words.entries()) {
        reach.words.add(word);
        if (!NAMES_FOLDER.test(words[at - 1] ?? "")) continue;
        for (const folder of placesOf(word)) if (fs.existsSync(absolute(folder))) folders.add(folder);
      }
      const { scripts, inline } = runBy(words);
      if (inline) sources.add(inline);
      for (const file of scripts.flatMap(placesOf)) {
        reach.executed.add(file);
        if (!fs.existsSync(absolute(file))) continue;
        const real = relative(fs.realpathSync(absolute(file)));
        reach.executed.add(real);
        const text = read(real);
        const isShell = text.startsWith("#!") ? /^#!.*sh\b/.test(text) : /(^|\/)[^./]+$|sh$/.test(file);
        if (!isShell || text.includes("\0")) continue;
        sources.add(text);
        folders.add(path.posix.dirname(file));
      }
    }
    for (const manifest of placesOf("package.json")) {
      for (const [, body] of calledScripts(parseObject(read(manifest)), reach.words)) sources.add(String(body));
    }
    for (const makefile of reach.words.has("make") ? MAKEFILES.flatMap(placesOf) : []) {
      const recipes = read(makefile).match(/(?<=^\t[@+-]*)[^@+-].*/gm) ?? [];
      // `$(PYTHON)` is most likely python.
      sources.add(recipes.join("\n").replace(/\$[({](\w+)[)}](?= )/g, (_, name: string) => name.toLowerCase()));
    }
  }
  return reach;
}

/** The files that a simple command may execute or be configured by, or the commands that it is given as text. */
function runBy(words: string[]): { scripts: string[]; inline?: string } {
  const [program = "", next = ""] = words.filter(
    (word, at) => !PREFIX.test(word) && !TAKES_VALUE.test(words[at - 1] ?? ""),
  );
  const name = path.posix.basename(program);
  const options = words.slice(words.indexOf(program) + 1, words.indexOf(next));
  if (SHELL.test(name)) {
    if (options.some((word) => /^-[a-z]*c$/.test(word))) return { scripts: [], inline: next };
    return { scripts: options.includes("-n") ? [] : [next] };
  }
  if (!INTERPRETER.test(name)) {
    const configurations = words.filter((_, at) => words[at - 1] === "--config");
    return { scripts: program.includes("/") ? [program, ...configurations] : configurations };
  }
  if (options.includes("-m")) return { scripts: [`${next.replaceAll(".", "/")}.py`] };
  // Node finds `test` as test.js.
  return { scripts: options.some((word) => NO_SCRIPT.test(word)) ? [] : [next, `${next}.js`, `${next}/index.js`] };
}

/** The simple commands of a shell text, each as its words. */
function commandsOf(source: string): string[][] {
  const commands: string[][] = [[]];
  const text = source.replace(COMPUTED_FOLDER, (folder) => (folder.endsWith('"/') ? '"./' : "./"));
  for (const word of text.match(/"[^"]*"|'[^']*'|#.*|[;&|()\n]|[^\s;&|()<>"']+/g) ?? []) {
    if (/^[;&|()\n#]/.test(word)) commands.push([]);
    else if (word !== '""') commands.at(-1)?.push(word.replace(/^["']|["']$/g, ""));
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
