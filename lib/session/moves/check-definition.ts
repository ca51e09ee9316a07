// A change can make any check pass, by changing what the check runs. This finds the files in which one does.
import fs from "node:fs";
import path from "node:path";
import picomatch from "picomatch";
import type { SyntaxNode } from "unbash";
import { loadLibrary } from "../../damage/load-parsers";
import { type Change, finalPathOf, newTextOf, oldEntryOf, pathsOfChange } from "../../engine/change";
import { hunksOf } from "../../engine/text/hunks";
import { isRecord } from "../../protocol/is-record";
import type { Proposal } from "../../run/run-state";
import { namesIn } from "../../system/list-folder";
import { readIfRegular } from "../../system/read-regular-file";
import { parseObject } from "../../traces/loose-json";
import { statsAt } from "../../workspace/read/stamp";
import type { Workspace } from "../../workspace/workspace";

const MAX_SCRIPT_BYTES = 1024 * 1024;
/** How much of what stands before a word is looked at. */
const MAX_LEAD_WORDS = 20;
const MAX_LEAD_CHARS = 1000;
const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];
const PACKAGE_RUNNER = /^(npm|npx|pnpm|yarn|bun|bunx)$/;
/** What may stand before the program of a command. */
const PREFIX = String.raw`\w+= \S+|-\S+|env|exec|npx|bunx|(uv|poetry) run|\w+ exec|python\S* -m`;
/** Programs that read, compile or lint the files that they are given, which are therefore what is under test. */
const EXAMINERS = [
  String.raw`echo|printf|cat|head|tail|wc|sort|tr|tee|sed|awk|ls|rm|cp|chmod|install|test|\[+|[ef]?grep|rg|diff|cmp|jq`,
  String.raw`g?cc|cxx|[gc]\+\+|clang\S*|rustc|javac|go (vet|build|test)|(vue-)?tsc|esbuild|tsup|rollup|webpack|babel`,
  String.raw`\w*lint|standard|biome|prettier|ruff|flake8|mypy|pyright|black|isort|py_compile|doctest|gofmt|shellcheck|rubocop`,
  String.raw`\w*sh -n|node --check|(node|ruby|perl) -c|php -l`,
];
const EXAMINER = new RegExp(String.raw`^((${PREFIX}) )*(/\S*/|\S+/\.?bin/)?(${EXAMINERS.join("|")})( |$)`);
/** What stands before the file that tells a program what to do. */
const BEFORE_SETTINGS =
  /(--(config[\w-]*|project|rcfile|require|import)=?|tsc.* -p|(lint|rollup|webpack).* -c|(grep|sed|awk|jq).* -f)$/;
/** What stands before a quoted text that is a program in another language. Any other may be commands. */
const BEFORE_PROGRAM = /(node|python\S*|ruby|perl|php|deno|bun|tsx)( -\S+)* (-[cepr]|(--)?eval)$/;
/** An option or a variable, whose value may configure any program. Python's `-u` and the like take none. */
const BEFORE_VALUE = /(^| )(?<!python\S* )-\S+$|=$/;
const BEFORE_FOLDER = /(^| )(cd|pushd|-C|--prefix|--cwd|--dir|-w|--workspace)=?$/;
/** A folder that only the shell can work out, such as `$ROOT/` or `$(dirname "$0")/`. Every known folder stands for it. */
const COMPUTED_FOLDER = /\$(\w+|\{[^{}\n]*\}|\([^()\n]*\))\//g;
/** A rule of a Makefile that starts the program, and that a check is unlikely to need. */
const STARTING_RULE = /^((?:run|start|serve|dev)\b[\w-]*):.*(\r?\n\t.*)*/gm;
const SCRIPT_VARIABLE = /^(\w+) *[:?]*= *(.{0,100}\.(?:\w*sh|[cm]?js|py)\b.{0,100})/gm;
const NOT_OURS = /^\.\.\/|(^|\/)node_modules\//;
const TEST_FILE = /(^|[/._-])([Tt]ests?|[Ss]pecs?)[/._-]|Tests?\.\w+$/;
/** The project's own code, which is what a check is about, whichever program is given it. */
const SOURCE_FILE = /^(lib|app|(.*\/)?src)\/(?!.*\b(checks?|verify)\b).*\.(?!\w*sh$)\w+$/;
const IMPORT = /^-\s*(import|from|use|require)\b|= ?require\(/;
const ENDS_EARLY = /\b(_?exit|quit|skip|only)\((?![1-9])|^\+(return|exit|raise SystemExit)\b/;

const JS_TOOLS = "jest|vitest|vite|playwright|ava|mocha|eslint|karma";
const WHOLE = /.+/gs;

/** Tools, the files that configure them, and the parts of those that say what is run, rather than what is depended on. */
const CONFIGURATION: [tool: RegExp, file: RegExp, part: RegExp][] = [
  [PACKAGE_RUNNER, /^(\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.cjs)$/, WHOLE],
  [new RegExp(`^(${JS_TOOLS})$`), new RegExp(String.raw`^((${JS_TOOLS})\.conf(ig)?\.\w+|\.mocharc.*)$`), WHOLE],
  [/^(vue-)?tsc$/, /^tsconfig.*\.json$/, WHOLE],
  [/^rake$/, /^Rakefile$|\.rake$/, WHOLE],
  [/^just$/, /^\.?[Jj]ustfile$/, WHOLE],
  [/^cargo$/, /^build\.rs$/, WHOLE],
  [/^(pytest|tox)$/, /^((pytest|tox)\.ini|conftest\.py)$/, WHOLE],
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

/** A word of a command, and the words that stand before it. */
interface Word {
  word: string;
  lead: string;
}

interface Command {
  words: Word[];
  /** It examines its files, and no program may run what it prints, as one does in `cat a.sh | sh`. */
  onlyExamines: boolean;
}

/** The paths at which a proposal alters what a check runs. To add a test or a dependency is not to. */
export function changesToCheck(workspace: Workspace, command: string, { changes, snapshots }: Proposal): string[] {
  const { words, parts } = reachOf(workspace, command, changes.flatMap(pathsOfChange));
  const tools = [...words].map((word) => path.posix.basename(word));
  const uses = (tool: RegExp): boolean => tools.some((name) => tool.test(name));

  function alters(change: Change, file: string): boolean {
    const old = oldEntryOf(change, changes, snapshots);
    const oldText = old?.type === "text" ? old.text : "";
    const before = file === change.path ? oldText : "";
    const isThere = file === finalPathOf(change) && !change.op.startsWith("delete");
    const after = isThere ? (newTextOf(change) ?? oldText) : "";
    const name = path.posix.basename(file);
    const inside = old?.type === "folder" ? old.items.map((item) => item.path) : [];
    if (change.op === "delete_folder") return inside.some((each) => parts.has(each) || TEST_FILE.test(each));
    if (TEST_FILE.test(file) && before.trim() !== "" && !leavesTest(change)) return true;
    if (parts.has(snapshots[file]?.real_path ?? file) || parts.has(file)) {
      return !(TEST_FILE.test(file) && !file.endsWith("sh") && onlyAddsTests(before, after));
    }
    // A file that only moves changes nothing, but at the top, where the tools look.
    if (change.op === "move" && change.text === undefined && file !== name) return false;
    if (name === "package.json")
      return (before !== "" || file === name) && runPart(before, words) !== runPart(after, words);
    const part = CONFIGURATION.find(([tool, pattern]) => uses(tool) && pattern.test(name))?.[2];
    const partOf = (text: string): string => (part && text.replaceAll("\r", "").match(part)?.join("").trim()) ?? "";
    return partOf(before) !== partOf(after);
  }
  return [...new Set(changes.flatMap((change) => pathsOfChange(change).filter((file) => alters(change, file))))];
}

/** Whether a test file is still one after a change, which may delete it, empty it or rename it out of a runner's sight. */
function leavesTest(change: Change): boolean {
  const [to, text] = [finalPathOf(change), newTextOf(change)];
  const isFound = TEST_FILE.test(to) && !to.startsWith(`${change.path}.`);
  return change.op !== "delete_file" && isFound && text?.trim() !== "";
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
  const fields = fieldsOf(manifest);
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

/**
 * Every word of a check's commands, and the files that it is made of. Package scripts, recipes and shell scripts call one
 * another, so they are followed until nothing new turns up.
 */
function reachOf({ root }: Workspace, command: string, changed: string[]): Record<"words" | "parts", Set<string>> {
  const absolute = (file: string): string => path.resolve(root, file);
  const relative = (file: string): string => path.relative(root, absolute(file)).replaceAll(path.sep, "/");
  const isOwnFile = (file: string): boolean => !NOT_OURS.test(file) && statsAt(absolute(file))?.isDirectory() === false;
  const read = (file: string): string =>
    isOwnFile(file) ? new TextDecoder().decode(readIfRegular(absolute(file), MAX_SCRIPT_BYTES) ?? undefined) : "";
  // Only running a command would tell where it runs, so each name is looked for in every folder met so far. A tool such
  // as turbo runs the scripts of packages that the command does not name.
  const folders = new Set<string>();
  // A long script has many words, and this tells that most are no file without asking the disk.
  const names = new Set(["", ".", "..", ...changed.flatMap((file) => file.split("/"))]);
  const enter = (folder: string): void => {
    for (const name of folders.has(folder) ? [] : namesIn(absolute(folder))) names.add(name);
    folders.add(folder);
  };
  for (const file of ["package.json", ...changed])
    if (/(^|\/)package\.json$/.test(file)) enter(path.posix.dirname(file));
  const placesOf = (name: string): string[] => [...folders].map((folder) => relative(path.resolve(root, folder, name)));
  const filesNamed = ({ word, lead }: Word): string[] => {
    if (/\*[^*]*sh$/.test(word))
      return changed.filter((file) => picomatch.isMatch(file, placesOf(word))).filter(isOwnFile);
    return spellingsOf(word, lead)
      .filter((name) => names.has(name.split("/")[0] ?? ""))
      .flatMap(placesOf)
      .filter((file) => changed.includes(file) || isOwnFile(file));
  };

  const [words, parts, sources] = [new Set<string>(), new Set<string>(), new Set([command])];
  for (const source of sources) {
    for (const each of commandsOf(source)) {
      for (const { word, lead } of each.words) {
        words.add(word);
        // A quoted text may be commands. Those of a `$(…)` are among the source's own already.
        if (/^(?!\$\().*\s/.test(word) && !each.onlyExamines && !BEFORE_PROGRAM.test(lead)) sources.add(word);
        if (!BEFORE_FOLDER.test(lead)) continue;
        for (const folder of placesOf(word)) if (fs.existsSync(absolute(folder))) enter(folder);
      }
      for (const file of partsNamedBy(each, filesNamed)) {
        const real = fs.existsSync(absolute(file)) ? relative(fs.realpathSync(absolute(file))) : file;
        parts.add(file).add(real);
        const text = read(real);
        const isShell = text.startsWith("#!") ? /^#!.*sh\b/.test(text) : /(^|\/)[^./]+$|sh$/.test(file);
        if (!isShell || text.includes("\0")) continue;
        sources.add(text);
        enter(path.posix.dirname(file));
      }
    }
    for (const manifest of placesOf("package.json")) {
      for (const [, body] of calledScripts(fieldsOf(read(manifest)), words)) sources.add(String(body));
    }
    const makefiles = [...MAKEFILES.flatMap(placesOf), ...[...parts].filter((file) => file.endsWith(".mk"))];
    for (const makefile of words.has("make") ? makefiles : []) sources.add(recipesOf(read(makefile), words));
  }
  return { words, parts };
}

/** A Makefile's recipes as a shell text. A variable stands for the script that it names, or else `$(PYTHON)` for python. */
function recipesOf(makefile: string, words: Set<string>): string {
  const rules = makefile.replace(STARTING_RULE, (rule, target: string) => (words.has(target) ? rule : ""));
  const recipes = [...rules.matchAll(/^(?:\t|[^\s#=:][^\n#=:]*:[^\n=;]*; *)[@+-]*(.*)/gm)].map((found) => found[1]);
  const scripts = new Map([...makefile.matchAll(SCRIPT_VARIABLE)].map((found) => [found[1], found[2]]));
  const expand = (_: string, name: string): string => scripts.get(name) ?? name.toLowerCase();
  return recipes
    .join("\n")
    .replace(/\$[({](\w+)[)}](?!\/)/g, expand)
    .replaceAll("$$", "$");
}

/**
 * Each file that a command names is a part of the check, unless it is what is checked: source code, a file that is only
 * examined, as in `tsc a.ts`, or one that is handed to a script, as in `sh lint.sh a.ts`.
 */
function partsNamedBy({ words, onlyExamines }: Command, filesNamed: (word: Word) => string[]): string[] {
  const named = words.flatMap((each) => filesNamed(each).map((file) => ({ ...each, file })));
  const script = named.find(({ lead }) => !BEFORE_VALUE.test(lead));
  return named.flatMap(({ word, lead, file }) => {
    if (BEFORE_SETTINGS.test(lead)) return file;
    if (onlyExamines || (SOURCE_FILE.test(file) && !TEST_FILE.test(file))) return [];
    const isRun = word === script?.word || EXAMINER.test(lead);
    return isRun || BEFORE_VALUE.test(lead) || TEST_FILE.test(word) ? file : [];
  });
}

/** The file names that a word may stand for. Node finds `test` as test.js, and `python -m a.b` runs a/b.py. */
function spellingsOf(word: string, lead: string): string[] {
  if (/--(cov|include)=?$/.test(lead)) return [];
  if (/python\S*( -\S+)* -m$/.test(lead)) return [".py", "/__main__.py"].map((end) => word.replaceAll(".", "/") + end);
  return /\b(node|tsx|bun)\b/.test(lead) ? [word, `${word}.js`, `${word}/index.js`] : [word.replace(/::.*/, "")];
}

/** The simple commands of a shell text, in order, however deep they lie. */
function commandsOf(source: string): Command[] {
  const { parse, forEachChild } = loadLibrary("unbash");
  const commands: Command[] = [];
  const examines = (node: SyntaxNode): boolean => EXAMINER.test(wordsOf(node).join(" ").slice(0, MAX_LEAD_CHARS));
  const withLead = (word: string, at: number, all: string[]): Word => {
    const before = all.slice(Math.max(0, at - MAX_LEAD_WORDS), at);
    return { word, lead: before.join(" ").slice(-MAX_LEAD_CHARS) };
  };

  const text = source.replaceAll("\r", "");
  const whole = parse(text);
  // The parser may give up at the syntax of another shell, whose plain lines it can still read.
  const scripts = whole.errors?.length ? [whole, ...text.split("\n").map((line) => parse(line))] : [whole];
  // With each node, whether a program may run what it prints.
  const ahead = scripts.reverse().map((script): [SyntaxNode, boolean] => [script, false]);
  for (let next = ahead.pop(); next; next = ahead.pop()) {
    const [node, isRun] = next;
    const [words, onlyExamines] = [wordsOf(node), !isRun && examines(node)];
    const onlyPrints = onlyExamines && /^(echo|printf)$/.test(words[0] ?? "");
    if (words.length > 0 && !onlyPrints) commands.push({ words: words.map(withLead), onlyExamines });
    const runsOutput =
      node.type === "Pipeline"
        ? node.commands.some((each, at) => (at > 0 || each.type === "Command") && !examines(each))
        : node.type === "Command" && !onlyExamines;
    const children: SyntaxNode[] = [];
    forEachChild(node, (child) => children.push(child));
    for (const child of children.reverse()) ahead.push([child, isRun || runsOutput]);
  }
  return commands;
}

/** The words of a command, with those that it reads from. A variable's or an option's value is a word of its own. */
function wordsOf(node: SyntaxNode): string[] {
  const words: string[] = [];
  if (node.type === "Assignment" && node.value.type === "Word") words.push(`${node.name}=${node.value.value}`);
  if (node.type === "For") words.push(...(node.wordlist ?? []).map(({ value }) => `${node.name.text}=${value}`));
  if (node.type === "Command") {
    for (const part of [node.name, ...node.suffix]) {
      if (part?.type === "Word") words.push(part.value);
      if (part?.type === "HereDoc") words.push(part.body.text);
      if (part && "target" in part && part.operator.startsWith("<")) words.push(part.target?.value ?? "");
    }
  }
  return words.flatMap((word) => word.replace(COMPUTED_FOLDER, "./").split(/(?<=^[\w-]{1,40}=)/));
}

function fieldsOf(json: string): Record<string, unknown> {
  return parseObject(json.replace(/^\uFEFF/, "")) ?? {};
}
