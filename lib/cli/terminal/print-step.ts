import { labelOf } from "../../engine/change";
import { countChangedLines } from "../../engine/text/hunks";
import { totalUsage } from "../../protocol/usage";
import { endingOf, summaryForPeople } from "../../run/for-people";
import { ownFiles } from "../../run/preview";
import { summaryOf } from "../../run/review";
import { latestReport, outcomeOf, type RunState } from "../../run/run-state";
import { describeRequest, unansweredRequests } from "../../run/take-reply";
import { isQuestionOnly } from "../../session/moves/open-request";
import type { ResearchStep, Step } from "../../session/store/session";
import type { Outcome } from "../../traces/trace-format";
import type { Run } from "../../traces/trace-of-run";
import { colors, printable, printLine } from "../output";
import { printFailures, printFiles, printVerdict } from "../print-trace";

/** A compiler's first error stands at the start, and a test runner's summary at the end. */
const [HEAD_LINES, TAIL_LINES] = [30, 70];
const WAITING: Outcome[] = ["planned", "previewed"];

/** Prints a step as it stands. `printed` remembers the runs, the diffs and the picks, so that none is printed twice. */
export function printStep(step: Step, printed: Map<string, string>): void {
  const isScripted = step.type === "run" ? step.run.scripted : step.script !== null;
  if (isScripted && !printed.has(step.id)) printWarning("These replies are scripted; no model was asked.");
  if (step.type === "research") printResearch(step);
  else printRun(step.run, printed);
}

function printRun({ id, state }: Run, printed: Map<string, string>): void {
  const { attempts, check } = state;
  const outcome = outcomeOf(state);
  // It waits for the user's word on the check, and has nothing to show yet.
  if (outcome === "running") return;
  // Nothing else says why a change that was accepted is previewed again.
  const written = attempts.findLastIndex(({ kind }) => kind === "write");
  const stale = new Set(attempts[written]?.failures.flatMap(({ cause, path }) => (cause === "stale" && path) || []));
  if (outcome === "previewed" && stale.size > 0 && isNews(printed, `stale ${id}`, `${written}`)) {
    printWarning(`Changed on disk since the preview, so previewed again: ${[...stale].join(", ")}`);
  }
  // A run that has ended unwritten lists only its own part of the draft, which has been shown.
  const isPast = printed.has(id) && ["rolled_back", "discarded"].includes(outcome);
  if (!isPast && isNews(printed, id, JSON.stringify(ownFiles(state)))) printProposal(state, printed);
  // A write that found the workspace busy stays the last attempt after it has been tried again.
  if (outcome === "failed" || outcome === "previewed") printFailures(attempts.at(-1)?.failures ?? []);
  if (check?.passed) printLine(`${colors.green("The check passed:")} ${printable(check.command)}`);
  else if (check) printLine(`${colors.dim(`$ ${printable(check.command)}`)}\n${printable(endsOf(check.output, id))}\n`);
  for (const kept of state.kept) printLine(`The rollback displaced other bytes, and kept them: ${printable(kept)}`);
  if (state.start.opening === "check" && check && !check.cancelled) {
    printLine(`Without the change, the check ${check.passed ? "passes" : "fails too"}.`);
  }
  if (!WAITING.includes(outcome)) printVerdict(outcome, id, endingOf(state));
}

function printProposal(state: RunState, printed: Map<string, string>): void {
  const { files: sent = [], left_out = [] } = latestReport(state) ?? {};
  for (const { what, reason } of left_out) printWarning(`Not sent: ${what}: ${reason}.`);
  for (const { path, whole, is_cut, origin } of sent) {
    if ((is_cut ?? !whole) && origin !== "found") printWarning(`Sent in part: ${path}`);
  }
  const picked = sent.flatMap(({ path, origin }) => (origin === "found" ? path : [])).sort();
  if (picked.length > 0 && isNews(printed, "picked", picked.join()))
    printLine(colors.dim(printable(`Picked: ${picked.join(", ")}`)));
  for (const warning of state.warnings) printWarning(warning);
  const summary = summaryOf(state);
  if (summary && outcomeOf(state) !== "failed") printLine(`${printable(summaryForPeople(summary))}\n`);
  const unanswered = unansweredRequests(state).map(describeRequest);
  if (unanswered.length > 0) printWarning(`The model's rounds ran out. It still wanted ${unanswered.join("; ")}.`);

  const files = ownFiles(state);
  printFiles(
    files.filter((file) => {
      const { to, diff, notes, warnings } = file;
      // The totals say all that there is to say of a plain move, and of a file that this turn has left alone.
      const isPlainMove = to && !diff.includes("\n@@") && notes.length + warnings.length === 0;
      return !isPlainMove && isNews(printed, `file ${labelOf(file)}`, JSON.stringify([diff, notes, warnings]));
    }),
  );
  for (const file of files) {
    const { added, removed } = countChangedLines(file.diff);
    const counts = added + removed > 0 ? ` ${colors.green(`+${added}`)} ${colors.red(`−${removed}`)}` : "";
    printLine(`${printable(labelOf(file))}${counts}`);
  }
  const usage = totalUsage(state.attempts.map((attempt) => attempt.usage));
  const count = (tokens: number): string => tokens.toLocaleString("en");
  if (usage) printLine(colors.dim(`Tokens: ${count(usage.input_tokens)} in, ${count(usage.output_tokens)} out`));
}

/** The verdict on a plan or a preview, once it is known that the command ends there. */
export function printWaiting(step: Step): void {
  if (step.type !== "run" || isQuestionOnly(step)) return;
  const outcome = outcomeOf(step.run.state);
  if (WAITING.includes(outcome)) printVerdict(outcome, step.id, endingOf(step.run.state));
}

function printWarning(text: string): void {
  printLine(colors.yellow(printable(text)));
}

function isNews(printed: Map<string, string>, key: string, text: string): boolean {
  const last = printed.get(key);
  printed.set(key, text);
  return last !== text;
}

function endsOf(output: string, traceId: string): string {
  const lines = output.trimEnd().split("\n");
  const cut = lines.length - HEAD_LINES - TAIL_LINES;
  if (cut > 1) lines.splice(HEAD_LINES, cut, `[… ${cut} more lines: papayu show ${traceId} …]`);
  return lines.join("\n");
}

function printResearch({ query, answer, error }: ResearchStep): void {
  printLine(colors.bold(`Online research: ${printable(query)}`));
  if (error) printLine(`${colors.red(error.code)}: ${printable(error.message)}`);
  const sources = answer?.sources.map(({ title, url }) => `- ${title}: ${url}`) ?? [];
  if (answer) printLine(printable([answer.answer_md, ...sources].join("\n")));
  printLine();
}
