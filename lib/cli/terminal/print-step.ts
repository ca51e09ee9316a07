import { labelOf } from "../../engine/change";
import { countChangedLines } from "../../engine/text/hunks";
import { summaryForPeople } from "../../protocol/summary";
import type { ResearchView, RunView } from "../../session/view/session-view";
import { colors, printable, printLine } from "../command-context";
import { printFailures, printFiles, printVerdict } from "../print-trace";

/** A compiler's first error stands at the start, and a test runner's summary at the end. */
const [HEAD_LINES, TAIL_LINES] = [30, 70];
const WAITING: RunView["outcome"][] = ["planned", "previewed"];

/** Prints a step as it stands. `printed` remembers the runs, the diffs and the picks, so that none is printed twice. */
export function printStep(step: RunView | ResearchView, printed: Map<string, string>): void {
  if (step.scripted && !printed.has(step.id))
    printLine(colors.yellow("These replies are scripted; no model was asked."));
  if (step.type === "research") printResearch(step);
  else printRun(step, printed);
}

function printRun(run: RunView, printed: Map<string, string>): void {
  // A run that has ended unwritten lists only its own part of the draft, which has been shown.
  const isPast = printed.has(run.id) && ["rolled_back", "discarded"].includes(run.outcome);
  // It waits for the user's word on the check, and has nothing to show yet.
  if (run.outcome === "running") return;
  // Nothing else says why a change that was accepted is previewed again.
  const written = run.attempts.findLastIndex(({ kind }) => kind === "write");
  const stale = new Set(
    run.attempts[written]?.failures.flatMap(({ cause, path }) => (cause === "stale" && path) || []),
  );
  if (run.outcome === "previewed" && stale.size > 0 && isNews(printed, `stale ${run.id}`, `${written}`)) {
    printLine(
      colors.yellow(printable(`Changed on disk since the preview, so previewed again: ${[...stale].join(", ")}`)),
    );
  }
  if (!isPast && isNews(printed, run.id, JSON.stringify(run.files))) {
    for (const { what, reason } of run.context?.left_out ?? [])
      printLine(colors.yellow(printable(`Not sent: ${what}: ${reason}.`)));
    const sent = run.context?.files ?? [];
    for (const { path, whole, is_cut, origin } of sent)
      if ((is_cut ?? !whole) && origin !== "found") printLine(colors.yellow(printable(`Sent in part: ${path}`)));
    const picked = sent
      .filter(({ origin }) => origin === "found")
      .map(({ path }) => path)
      .sort()
      .join(", ");
    if (picked && isNews(printed, "picked", picked)) printLine(colors.dim(printable(`Picked: ${picked}`)));
    for (const warning of run.warnings) printLine(colors.yellow(printable(warning)));
    if (run.summary && run.outcome !== "failed") printLine(`${printable(summaryForPeople(run.summary))}\n`);
    if (run.unanswered.length > 0) {
      printLine(colors.yellow(printable(`The model's rounds ran out. It still wanted ${run.unanswered.join("; ")}.`)));
    }
    printFiles(
      run.files.filter((file) => {
        const { to, diff, notes, warnings } = file;
        // The totals say all that there is to say of a plain move, and of a file that this turn has left alone.
        const isPlainMove = to && !diff.includes("\n@@") && notes.length + warnings.length === 0;
        return !isPlainMove && isNews(printed, `file ${labelOf(file)}`, JSON.stringify([diff, notes, warnings]));
      }),
    );
    printTotals(run);
  }
  // A write that found the workspace busy stays the last attempt after it has been tried again.
  if (run.outcome === "failed" || run.outcome === "previewed") printFailures(run.attempts.at(-1)?.failures ?? []);
  if (run.check?.passed) printLine(`${colors.green("The check passed:")} ${printable(run.check.command)}`);
  else if (run.check)
    printLine(`${colors.dim(`$ ${printable(run.check.command)}`)}\n${printable(endsOf(run.check.output, run.id))}\n`);
  for (const kept of run.kept) printLine(`The rollback displaced other bytes, and kept them: ${printable(kept)}`);
  if (run.opening === "check" && run.check && !run.check.cancelled) {
    printLine(`Without the change, the check ${run.check.passed ? "passes" : "fails too"}.`);
  }
  if (!WAITING.includes(run.outcome)) printVerdict(run.outcome, run.id, run.ending);
}

/** The verdict on a plan or a preview, once it is known that the command ends there. */
export function printWaiting(step: RunView | ResearchView): void {
  if (step.type !== "run" || step.is_answer || step.outcome === "running") return;
  if (WAITING.includes(step.outcome)) printVerdict(step.outcome, step.id, step.ending);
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

function printTotals({ files, usage }: RunView): void {
  for (const file of files) {
    const { added, removed } = countChangedLines(file.diff);
    const counts = added + removed > 0 ? ` ${colors.green(`+${added}`)} ${colors.red(`−${removed}`)}` : "";
    printLine(`${printable(labelOf(file))}${counts}`);
  }
  const count = (tokens: number): string => tokens.toLocaleString("en");
  if (usage) printLine(colors.dim(`Tokens: ${count(usage.input_tokens)} in, ${count(usage.output_tokens)} out`));
}

function printResearch({ query, answer, error }: ResearchView): void {
  printLine(colors.bold(`Online research: ${printable(query)}`));
  if (error) printLine(`${colors.red(error.code)}: ${printable(error.message)}`);
  if (answer)
    printLine(
      printable([answer.answer_md, ...answer.sources.map(({ title, url }) => `- ${title}: ${url}`)].join("\n")),
    );
  printLine();
}
