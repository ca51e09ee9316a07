import { Command, CommanderError } from "commander";
import { version } from "../../package.json";
import { printJson } from "./command-context";

const program = new Command("papayu")
  .description("Safe LLM file edits, and a trace inspector that explains the ones that fail.")
  .version(version)
  .option("-C <dir>", "the workspace (default: PAPAYU_WORKSPACE, else the current folder)")
  .option("--json", "print one JSON value on stdout, and nothing else there")
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError("Add --help for the usage.")
  .exitOverride();

// A reader such as `head` may leave early. A write that is under way must still finish.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

program.parseAsync().catch((error: unknown) => {
  if (!(error instanceof CommanderError)) throw error;
  if (error.exitCode === 0) return;
  if (process.argv.includes("--json")) printJson({ error_code: "ERR_BAD_INPUT", error_message: error.message });
  process.exitCode = 2;
});
