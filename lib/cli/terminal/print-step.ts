import { summaryForPeople } from "../../protocol/summary";
import type { ResearchView, RunView } from "../../session/view/session-view";
import { colors, printable, printLine } from "../command-context";
import { printFailures, printFiles, printVerdict } from "../print-trace";

/** Prints a step as it stands. `printed` remembers each run's diff, so that applying it does not print it again. */
export function printStep(step: RunView | ResearchView, printed: Map<string, string>): void {
  if (step.scripted && !printed.has(step.id))
    printLine(colors.yellow("These replies are scripted; no model was asked."));
  if (step.type === "research") printResearch(step);
  else printRun(step, printed);
}

function printRun(run: RunView, printed: Map<string, string>): void {
  const files = JSON.stringify(run.files);
  if (printed.get(run.id) !== files) {
    for (const { what, reason } of run.context?.left_out ?? [])
      printLine(colors.yellow(printable(`Not sent: ${what}: ${reason}.`)));
    const sent = run.context?.files ?? [];
    for (const { path, whole, is_cut, origin } of sent)
      if ((is_cut ?? !whole) && origin !== "found") printLine(colors.yellow(printable(`Sent in part: ${path}`)));
    const picked = sent.filter(({ origin }) => origin === "found").map(({ path }) => path);
    if (picked.length > 0) printLine(colors.dim(printable(`Picked: ${picked.join(", ")}`)));
    for (const warning of run.warnings) printLine(colors.yellow(printable(warning)));
    if (run.summary && run.outcome !== "failed") printLine(`${printable(summaryForPeople(run.summary))}\n`);
    if (run.unanswered.length > 0) {
      printLine(colors.yellow(printable(`The model's rounds ran out. It still wanted ${run.unanswered.join("; ")}.`)));
    }
    printFiles(run.files);
  }
  printed.set(run.id, files);
  // A write that found the workspace busy stays the last attempt after it has been tried again.
  if (run.outcome === "failed" || run.outcome === "previewed") printFailures(run.attempts.at(-1)?.failures ?? []);
  if (run.check)
    printLine(`${colors.dim(`$ ${printable(run.check.command)}`)}\n${printable(run.check.output).trimEnd()}\n`);
  for (const kept of run.kept) printLine(`The rollback displaced other bytes, and kept them: ${printable(kept)}`);
  if (run.opening === "check" && run.check && !run.check.cancelled) {
    printLine(`Without the change, the check ${run.check.passed ? "passes" : "fails too"}.`);
  }
  if (!run.is_answer || run.outcome !== "planned") printVerdict(run.outcome, run.id, run.ending);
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
