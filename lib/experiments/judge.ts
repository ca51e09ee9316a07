// The user's command that says whether a change is right. One that breaks has said nothing about the change.

import { stripVTControlCharacters } from "node:util";
import { runWithJson, type UserCommand } from "../goldens/replay/command-agent";
import { type Result, refuse, succeed } from "../protocol/result";
import { sha256 } from "../protocol/sha256";
import { shorten } from "../protocol/unicode";
import { withholdSecrets } from "../secrets/gate";
import { readObject } from "../traces/objects";
import { readTrace } from "../traces/read-trace";
import type { Trace } from "../traces/trace-format";
import { type Run, traceOfRun } from "../traces/trace-of-run";
import type { Workspace } from "../workspace/workspace";
import type { Case } from "./cases";
import type { RunResult, Score } from "./experiment";

/** From this exit code up, a shell says that it could not run the command, or that a signal ended it. 255 is `exit(-1)`. */
const FIRST_SHELL_CODE = 126;
const MAX_SAID_CHARS = 300;
const MAX_OUTPUT_CHARS = 4000;
const SHOWN_LINES = 20;

/** A program that crashes exits with 1 or 2, as a judge that says no does. How its error output ends tells them apart. */
const CRASH_ENDINGS = [
  /\n(Node\.js|Bun) v[\d.]+.*$/,
  // A stack trace of JavaScript, Java or C#, and then how Ruby and Perl end.
  /\n\s+at .+:(line )?\d+\)?$/,
  /(:in [`'].*|\(\w+Error\))$/,
  / at \S+ line \d+(, <\w*> \w+ \d+)?\.$/,
  // Python's traceback or syntax error, whose message may have many lines. One that unittest sums up is a verdict.
  /File ".+", line \d+.*\n( .*\n)*[\w.]+(: |$)(?![\s\S]*^FAILED \()/m,
  /^(Exception in thread "main"|Unhandled exception)/m,
  /^(panic: |thread '.*' panicked|error: Uncaught|(PHP )?(Fatal|Parse) error|jq: error|npm (error|ERR!) (Missing script|could not determine))/m,
  // The interpreter is there, and the script is not, or does not parse.
  /(can'?t|cannot|could not) open .*$|No such file.*$|No module named .*$|^\S*sh(: .*)?: syntax error.*$/i,
];
/** A test that fails throws too, and that is a verdict. */
const ASSERTION = /Assertion(Failed)?Error|assertion .*failed/;

export const NOT_KEPT = "A change can't be judged again, since no trace holds its texts. Start a new experiment.";

/** Each file by its path; null where there is none. */
type Texts = Record<string, string | null>;

/** What a judge is given: the request, and each file that the change touches. */
export interface JudgedChange {
  goal: string;
  before: Texts;
  after: Texts;
}

type Judgement = Pick<Score, "judged" | "judge_said"> & { output: string };

/** Runs the judge on a case's files with nothing changed. Either verdict will do. Gives what to tell the user. */
export async function tryJudge(judge: UserCommand, { goal, context }: Case): Promise<Result<string>> {
  const files = Object.fromEntries(context.files.map(({ path, text }) => [path, text]));
  const { judged, judge_said, output } = await askJudge(judge, { goal, before: files, after: files });
  const printed = output && `\nIt printed:\n${output.split("\n").slice(-SHOWN_LINES).join("\n")}`;
  const tried = "Tried on files with nothing changed, the judge";
  if (judged === null) return refuse("ERR_BAD_INPUT", `${tried} broke, so nothing was sent. ${judge_said}${printed}`);
  return succeed(`${tried} ${judged ? "passed them" : "turned them down"}.${printed}`);
}

/** The change that a run's trace shows. `textOf` gives a text by its hash, and has none for a binary file. */
function changeIn({ goal, files }: Trace, textOf: (hash: string) => string | null): JudgedChange {
  const change: JudgedChange = { goal, before: {}, after: {} };
  for (const { path, to, sha256_before, sha256_after } of files) {
    if (sha256_before === null && sha256_after === null) continue;
    const [before = null, after = null] = [sha256_before, sha256_after].map((hash) => hash && textOf(hash));
    change.before = { ...(to && { [to]: null }), ...change.before, [path]: before };
    change.after = { [path]: null, ...change.after, [to ?? path]: after };
  }
  return change;
}

/** The settings may keep no texts, so those of a run that has just ended come from memory. */
export function changeOfRun(run: Run): JudgedChange {
  const texts = new Map<string, string>();
  const trace = traceOfRun(run, (text) => {
    const hash = sha256(text);
    texts.set(hash, text);
    return hash;
  });
  return changeIn(trace, (hash) => texts.get(hash) ?? null);
}

type StoredChange = { trace: Trace; change: JudgedChange };

/** A result's trace with its change; null if the trace is gone, or was told to keep no texts. */
export function storedChange(workspace: Workspace, { trace_id }: RunResult): StoredChange | null {
  const stored = trace_id === null ? null : readTrace(workspace, trace_id);
  if (!stored?.ok || stored.value.trace.input_log === null) return null;
  const { trace } = stored.value;
  const change = changeIn(trace, (hash) => {
    const text = readObject(workspace, hash);
    return text.ok ? text.value : null;
  });
  return { trace, change };
}

/** Exit code 0 passes the change, and another turns it down. `judged` is null if the judge itself broke. */
export async function askJudge(judge: UserCommand, { goal, before, after }: JudgedChange): Promise<Judgement> {
  const gated = (texts: Texts): Texts =>
    Object.fromEntries(Object.entries(texts).map(([path, text]) => [path, text && withholdSecrets(text, { path })]));
  let stderr = "";
  const onStderr = (text: string): void => {
    stderr = (stderr + text).slice(-MAX_OUTPUT_CHARS);
  };
  const input = { goal, before: gated(before), after: gated(after) };
  const ended = await runWithJson("judge", { ...judge, onStderr }, input);
  const said = ended.ok ? plain(ended.value.stdout.toString("utf8", 0, MAX_OUTPUT_CHARS)) : "";
  const complaint = plain(stderr);
  const output = [said, complaint].filter(Boolean).join("\n");
  if (!ended.ok) return { judged: null, judge_said: ended.message, output };

  const { exit } = ended.value;
  const lines = complaint.split("\n");
  const reason = lines.findLast((line) => /^\S*(Error|Exception)\b/.test(line)) ?? lines.at(-1) ?? "";
  const hasCrashed = exit !== 0 && CRASH_ENDINGS.some((ending) => ending.test(complaint)) && !ASSERTION.test(complaint);
  const isBroken = typeof exit !== "number" || (exit >= FIRST_SHELL_CODE && exit !== 255) || hasCrashed;
  const line = isBroken ? `The judge ended with ${exit}. ${reason}`.trim() : said.split("\n", 1)[0] || reason;
  return { judged: isBroken ? null : exit === 0, judge_said: shorten(line, MAX_SAID_CHARS) || null, output };
}

function plain(output: string): string {
  return withholdSecrets(stripVTControlCharacters(output).replaceAll("\r\n", "\n").trim());
}
