import { type Direction, stepHistory } from "../../session/undo-run";
import { type CommandContext, colors, type ExitCode, fail, printable, printJson, printLine } from "../command-context";
import { recoverFirst } from "../recover-first";

/** Both `undo` and `redo`. */
export async function step(context: CommandContext, direction: Direction): Promise<ExitCode> {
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
