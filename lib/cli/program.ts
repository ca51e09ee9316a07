import { Command, CommanderError, Option } from "commander";
import { version } from "../../package.json";
import { printJson } from "./command-context";
import { defineCommand, labelOption, wholeNumber } from "./define-command";

/** `papayu`, with the options that every command takes, and no command yet. */
export function createProgram(): Command {
  return new Command("papayu")
    .description("Safe LLM file edits, and a trace inspector that explains the ones that fail.")
    .version(version)
    .option("-C <dir>", "the workspace (default: PAPAYU_WORKSPACE, else the current folder)")
    .option("--json", "print one JSON value on stdout, and nothing else there")
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("Add --help for the usage.")
    .exitOverride();
}

export function protocolOption(): Option {
  return new Option("--protocol <n>", "the protocol version: 1, 2 or 3").argParser(wholeNumber(1, 3));
}

/** Apart from the list in main.ts, because it is also built on its own. */
export function defineApply(program: Command): void {
  defineCommand(program, "apply [file]", "apply a reply from a file or stdin (-)", () => import("./commands/apply"))
    .option("--dry-run", "show the diff, and write nothing")
    .option("--fix", "allow safe fixes, such as a shift of indentation")
    .option("--strict", "refuse all damage, such as an undefined name, and not only broken syntax")
    .option("--force", "apply an edit that looks like damage, or breaks a file's syntax")
    .option("--check <command>", "a command that must pass, or the change is rolled back")
    .addOption(protocolOption())
    .addOption(labelOption())
    .option("--model <name>", "the model that wrote the reply, for the trace")
    .option("--session <id>", "your own session's id, for the trace");
}

export function runProgram(program: Command): void {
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
}
