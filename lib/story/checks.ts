// Which shell commands are tests, builds and lints, and how they ended. No command is ever run.

export const CHECK_KINDS = ["test", "lint", "build"] as const;

export type CheckKind = (typeof CHECK_KINDS)[number];

export interface Check {
  kind: CheckKind;
  /** The same for two commands that run the same checks, whatever they do with the output. */
  identity: string;
  /** Null where neither the exit code nor the output tells. */
  result: "passed" | "failed" | null;
}

interface Segment {
  text: string;
  /** The check that it runs. */
  kind: CheckKind | null;
}

const PROGRAMS: Record<CheckKind, RegExp> = {
  test: /^(vitest|jest|mocha|ava|pytest|py\.test|unittest|tox|nox|rspec|phpunit|pest|ctest|gotestsum|bats|invoke-pester)$/,
  lint: /^(eslint|oxlint|stylelint|markdownlint(-cli2?)?|golangci-lint|staticcheck|flake8|pylint|mypy|pyright|rubocop|shellcheck|phpstan|swiftlint|ktlint|pre-commit)$/,
  build:
    /^(tsc|vue-tsc|tsgo|gcc|g\+\+|clang|clang\+\+|javac|rustc|msbuild|xcodebuild|ninja|webpack|py_compile|compileall)$/,
};
/** Programs whose job is named by a later word, as in `go test` or `npm run lint`. */
const TASK_RUNNER =
  /^(npm|pnpm|yarn|bun|deno|node|go|cargo|make|gmake|cmake|just|task|mise|turbo|nx|rake|rails|mix|dotnet|mvnw?|gradlew?|sbt|swift|zig|dart|flutter|bazel|composer|playwright|cypress|biome|ruff|prettier|black|next|vite|ng|forge|hardhat|manage\.py|artisan)$/;
const TASKS: Record<CheckKind, RegExp> = {
  test: /^(--)?(tests?|nextest|spec|e2e|verify)([:_-][\w:-]*)?$|^[\w-]*:test$/,
  lint: /^(--)?(lint|check|type-?check|vet|clippy|analyze)([:_-][\w:-]*)?$|^[\w-]*:(check|lint)$/,
  build: /^(--)?(build|compile|assemble)([:_-][\w:-]*)?$/,
};
/** Words that only start what follows them. */
const LAUNCHER =
  /^(\w+=.*|-.*|\d+[smh]?|&|\{|do|then|if|time|timeout|xvfb-run|cross-env|env|sudo|rtk|npx|bunx|uvx?|poetry|pipenv|hatch|bundle|run|exec|php|py|python[\d.]*)$/;
const NOT_A_TASK = /^(add|install|i|remove|uninstall|view|info|why|ls|list|get|new|init|create|help|doc)$/;
const ONLY_ASKS = /\s(--help|--version|--list|--collect-only)(\s|$)/;
const SCRIPT = /^(?:run[-_]?)?(tests?(?:[-_][\w-]+)?|check|lint|build|mocha|jest)\.(?:sh|ps1|py|[cm]?[jt]s)$/;
const INTERPRETER = /^(node|bun|tsx|bash|sh|pwsh)$/;

const IN_SHELL = /^\s*(?:\S*\/)?(?:ba|z)?sh -\w*c (['"])([\s\S]*)\1\s*$/;
const HEREDOC = /<<-?\s*['"]?(\w+)['"]?([^\n]*)\n[\s\S]*?(\n\s*\1\s*(?=\n|$)|$)|@(['"])\r?\n[\s\S]*?\n\4@/g;
/** One simple command, and the operator after it. */
const SEGMENT = /((?:'[^']*'|"(?:\\.|[^"\\])*"|\\[\s\S]|&(?!&)|[^|;&\n])+)(&&|\|\||[|;\n]|$)/g;
const REDIRECTION = /\s*(\d?>&\d|[\d&]?>>?\s*\S+)/g;

/** A script's echoed command and a passing test's name may hold any word. */
const SAYS_NOTHING = /^[ \t]*([$>] |[✓✔√] |ok \d|\(pass\)|=== RUN|--- PASS).*|^.*( PASSED|\.\.\. ok)\b.*/gm;
/** A runner's own verdict. */
const SAYS_FAILED =
  /^[^\w\n]*(FAIL|FAILED|not ok|panic:)(?!\w)|\b[1-9]\d* (tests? )?(failed|failing|fail)\b|\b(Errors +|passed, .*|examples?, )[1-9]\d* (error|failure)|\berror( TS\d+|\[E\d+\]|: could not compile)|\b(ELIFECYCLE|ERR_PNPM_|npm ERR!|npm error|ERROR task failed|BUILD FAIL)|script ".*" exited with code|^g?make.*: \*\*\* |^[#ℹ] fail [1-9]/m;
/** A compiler or a linter fails with these, but tests that pass may print them too. */
const SAYS_ERROR =
  /^[^\w\n]*(Traceback|fail|failed)\b|\b[1-9]\d* (errors?|issues?)\b|\b(task|build|command|tests?) failed\b|command not found|(errors|warnings) were emitted|^\S+\.go:\d+:\d+: |:\d+: (fatal )?error: /im;
const SAYS_PASSED =
  /^[^\w\n]*(ok\s|PASS\b|OK$|Finished .* target)|\b[1-9]\d* (passed|passing|pass)\b|\b0 (issues|errors|failures)\b|^[#ℹ] fail 0|\ball checks passed|\b(compiled|built) (successfully|in)\b|\bbuild succe/im;
const HINTS_AT_TROUBLE = /err|fail|fatal|problem|cannot|not found|no such|denied|background|exit|:\d+:\d+/i;
/** How runners and compilers begin to report one failure. */
const FAILURE_LINE = /^[ \t]*([✗✘✕×✖●] |\(fail\)|\d+\) |E {3}|_{3,} \S|\w*(AssertionError|Traceback)|\S+:\d+:\d+: )/;

/** The lines above the first failure that may belong to it. */
export const LINES_BEFORE_FAILURE = 5;

/** Whether a line of a failed check's output tells of the failure. */
export function tellsOfFailure(line: string): boolean {
  return FAILURE_LINE.test(line) || SAYS_FAILED.test(line.replace(SAYS_NOTHING, ""));
}

/** The script of `bash -c '…'`. Any other command is its own script. */
export function withoutShell(command: string): string {
  return IN_SHELL.exec(command)?.[2] ?? command;
}

/** The check that a command runs, or null. `failed` is what its exit code said, if there was one. */
export function readCheck(command: string, failed: boolean | null, readOutput: () => string): Check | null {
  const script = withoutShell(command).replace(HEREDOC, "$2").trim();
  const segments = [...script.matchAll(SEGMENT)].map(([, body = "", operator]) => {
    const text = body.replace(REDIRECTION, "").replace(/^[\s(]+|[\s)]+$/g, "");
    return { text, operator, kind: kindOf(text) };
  });
  const kind = CHECK_KINDS.find((each) => segments.some((segment) => segment.kind === each));
  if (!kind) return null;
  const identity = segments.flatMap(({ text, kind }) => (kind || text.startsWith("cd ") ? text : [])).join(" && ");
  if (failed === null) return { kind, identity, result: null };

  // In `npm test | tail` or `npm test; git status`, the exit code is that of the last program.
  const fromFirstCheck = segments.slice(segments.findIndex((segment) => segment.kind));
  const ownsExitCode =
    fromFirstCheck.slice(0, -1).every(({ operator }) => operator === "&&") && (!failed || segments.at(-1)?.kind);
  if (ownsExitCode) return { kind, identity, result: failed ? "failed" : "passed" };
  return { kind, identity, result: resultInOutput(readOutput(), fromFirstCheck, failed) };
}

/** `segments` are the command's, from its first check on. */
function resultInOutput(output: string, segments: Segment[], failed: boolean): Check["result"] {
  const said = output.replace(SAYS_NOTHING, "");
  const kinds = segments.flatMap(({ kind }) => kind ?? []);
  if (SAYS_FAILED.test(said)) return "failed";
  const saysPassed = SAYS_PASSED.test(output);
  if (SAYS_ERROR.test(said) && !(saysPassed && kinds.join() === "test")) return "failed";

  // What `head` has cut off may have failed.
  const lines = output.trimEnd().split("\n").length;
  const isCut = ({ text }: Segment): boolean => /^head\b/.test(text) && lines >= Number(/\d+/.exec(text)?.[0] ?? 10);
  if (segments.some(isCut)) return null;
  // A compiler or a linter that is content says little or nothing, and one that is not says so at the end.
  const showsEnd = segments.every(({ text, kind }) => kind || /^(head|tail|tee|cat)\b/.test(text));
  const isQuiet = !kinds.includes("test") && !failed && showsEnd && !HINTS_AT_TROUBLE.test(said);
  return saysPassed || isQuiet ? "passed" : null;
}

/** The check that one program with its arguments runs. */
export function kindOf(segment: string): CheckKind | null {
  if (ONLY_ASKS.test(segment)) return null;
  const words = segment.toLowerCase().split(/\s+/, 12);
  const start = words.findIndex((word) => !LAUNCHER.test(programName(word)));
  const [first = "", ...rest] = start < 0 ? [] : words.slice(start);
  const program = programName(first);
  const script = SCRIPT.exec(INTERPRETER.test(program) ? programName(rest[0] ?? "") : program)?.[1];
  const kindAmong = (table: typeof TASKS, word: string): CheckKind | null =>
    CHECK_KINDS.find((kind) => table[kind].test(word)) ?? null;
  if (script) return kindAmong(TASKS, script) ?? "test";
  if (!TASK_RUNNER.test(program)) return kindAmong(PROGRAMS, program);

  const args = rest.filter((word) => !word.startsWith("-"));
  if (NOT_A_TASK.test(args[0] ?? "") || rest.some((word) => /^(-e|--eval)$/.test(word))) return null;
  if (/^g?make$/.test(program) && args.every((word) => /^(all|\d+)$/.test(word))) return "build";
  // What follows a script's name is that script's business: `node cli.js build` may be anything.
  const scriptAt = INTERPRETER.test(program) ? rest.findIndex((word) => /\.[cm]?[jt]s$/.test(word)) : -1;
  const kinds = rest
    .slice(0, scriptAt < 0 ? 6 : scriptAt)
    .map((word) => kindAmong(TASKS, word) ?? kindAmong(PROGRAMS, word));
  return kinds.find((kind) => kind !== null) ?? null;
}

function programName(word: string): string {
  return word.includes("=") ? word : word.replace(/^.*[\\/]|\.(exe|cmd|bat)\b|["']/g, "");
}
