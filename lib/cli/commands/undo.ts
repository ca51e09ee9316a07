import { type Direction, stepHistory } from "../../runner/undo-run";
import { type CommandContext, must, recoverFirst } from "../command-context";
import { colors, printable, printJson, printLine } from "../output";

export const undo = { run: (context: CommandContext): Promise<void> => travel(context, "undo") };
export const redo = { run: (context: CommandContext): Promise<void> => travel(context, "redo") };

async function travel(context: CommandContext, direction: Direction): Promise<void> {
  await recoverFirst(context.workspace);
  const { id, files, kept } = must(await stepHistory(context.workspace, direction), { files: [], kept: [] });
  if (context.json) return printJson({ error_code: null, files, kept, trace_id: id });
  for (const file of files) printLine(printable(file));
  for (const file of kept) {
    printLine(`An edit made during the check overlapped the change. That version is kept in ${printable(file)}`);
  }
  printLine(`${colors.green(direction === "undo" ? "Undone." : "Redone.")}${colors.dim(` Trace ${id}`)}`);
}
