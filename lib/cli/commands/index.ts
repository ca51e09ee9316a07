import { type CommandContext, colors, type ExitCode, fail, printable, printJson, printLine } from "../command-context";
import { updateIndex } from "../update-index";

const MAX_LISTED = 200;

export async function run(context: CommandContext, options: { rebuild?: boolean }): Promise<ExitCode> {
  const counts = await updateIndex(context, options.rebuild);
  if (!counts.ok) return fail(context, counts);
  const { indexed, unreadable } = counts.value;

  // Loading Prisma can take longer than finding that nothing has changed.
  const { unreadableFiles } = unreadable > 0 ? await import("../../trace-index/query/index-status") : {};
  const listed = await unreadableFiles?.(context.workspace, MAX_LISTED);
  if (listed && !listed.ok) return fail(context, listed);
  const files = listed?.value ?? [];

  if (context.json) {
    printJson({ indexed, unreadable, ...(listed && { unreadable_files: files }) });
    return 0;
  }
  printLine(`Traces in the index: ${indexed.toLocaleString("en-US")}`);
  if (unreadable > 0) printLine(colors.yellow(`Files that could not be read: ${unreadable.toLocaleString("en-US")}`));
  for (const { file, reason } of files) printLine(printable(`  ${file}: ${reason}`.replace(/\n/g, " ")));
  if (unreadable > files.length) printLine(`  and ${unreadable - files.length} more`);
  return 0;
}
