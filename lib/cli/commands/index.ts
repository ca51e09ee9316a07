import { type CommandContext, must } from "../command-context";
import { colors, printable, printJson, printLine } from "../output";
import { updateIndex } from "../update-index";

const MAX_LISTED = 200;

export async function run(context: CommandContext, options: { rebuild?: boolean }): Promise<void> {
  const { indexed, unreadable } = must(await updateIndex(context, options.rebuild));
  // Loading Prisma can take longer than finding that nothing has changed.
  const { unreadableFiles } = unreadable > 0 ? await import("../../trace-index/query/index-status") : {};
  const files = unreadableFiles ? must(await unreadableFiles(context.workspace, MAX_LISTED)) : [];
  if (context.json) return printJson({ indexed, unreadable, ...(unreadable > 0 && { unreadable_files: files }) });

  printLine(`Traces in the index: ${indexed.toLocaleString("en-US")}`);
  if (unreadable > 0) printLine(colors.yellow(`Files that could not be read: ${unreadable.toLocaleString("en-US")}`));
  for (const { file, reason } of files) printLine(printable(`  ${file}: ${reason}`.replace(/\n/g, " ")));
  if (unreadable > files.length) printLine(`  and ${unreadable - files.length} more`);
}
