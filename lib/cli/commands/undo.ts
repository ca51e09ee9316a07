import { type Direction, stepHistory } from "../../runner/undo-run";
import { type CommandContext, colors, type ExitCode, fail, printable, printJson, printLine } from "../command-context";
import { recoverFirst } from "../recover-first";

export const undo = { run: (context: CommandContext): Promise<ExitCode> => step(context, "undo") };
export const redo = { run: (context: CommandContext): Promise<ExitCode> => step(context, "redo") };

async function step(context: CommandContext, direction: Direction): Promise<ExitCode> {
  await recoverFirst(context.workspace);
  const stepped = await stepHistory(context.workspace, direction);
  if (!stepped.ok) return fail(context, stepped, { files: [] });
  const { id, files } = stepped.value;
  if (context.json) {
    printJson({ error_code: null, files, trace_id: id });
    return 0;
  }
  for (const file of files) printLine(printable(file));
  printLine(`${colors.green(direction === "undo" ? "Undone." : "Redone.")}${colors.dim(` Trace ${id}`)}`);
  return 0;
}
