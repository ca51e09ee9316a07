import { type Direction, stepHistory } from "../../runner/undo-run";
import { type CommandContext, colors, type ExitCode, fail, printable, printJson, printLine } from "../command-context";
import { recoverFirst } from "../recover-first";

export const undo = { run: (context: CommandContext): Promise<ExitCode> => travel(context, "undo") };
export const redo = { run: (context: CommandContext): Promise<ExitCode> => travel(context, "redo") };

async function travel(context: CommandContext, direction: Direction): Promise<ExitCode> {
  await recoverFirst(context.workspace);
  const restored = await stepHistory(context.workspace, direction);
  if (!restored.ok) return fail(context, restored, { files: [], kept: [] });
  const { id, files, kept } = restored.value;
  if (context.json) {
    printJson({ error_code: null, files, kept, trace_id: id });
    return 0;
  }
  for (const file of files) printLine(printable(file));
  for (const file of kept) {
    printLine(`An edit made during the check overlapped the change. That version is kept in ${printable(file)}`);
  }
  printLine(`${colors.green(direction === "undo" ? "Undone." : "Redone.")}${colors.dim(` Trace ${id}`)}`);
  return 0;
}
