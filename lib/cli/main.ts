import { Command, CommanderError, Option } from "commander";
import { version } from "../../package.json";
import { printJson } from "./command-context";
import { defineCommand, defineQueryCommand, wholeNumber } from "./define-command";

const program = new Command("papayu")
  .description("Safe LLM file edits, and a trace inspector that explains the ones that fail.")
  .version(version)
  .option("-C <dir>", "the workspace (default: PAPAYU_WORKSPACE, else the current folder)")
  .option("--json", "print one JSON value on stdout, and nothing else there")
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError("Add --help for the usage.")
  .exitOverride();

defineCommand(program, "serve [dir]", "start the web app, and print its link", () => import("./commands/serve"))
  .option("--port <n>", "the port (default: 4870, or a free one if that is taken)", wholeNumber(0, 65535))
  .option("--host <host>", "the address to listen on", "127.0.0.1")
  .option("--demo", "open a scratch copy of the sample project")
  .option("--no-open", "do not open a browser");

const protocolOption = (): Option =>
  new Option("--protocol <n>", "the protocol version: 1, 2 or 3").argParser(wholeNumber(1, 3));

defineCommand(program, "run <message>", "run an edit session in the terminal", () => import("./commands/run"))
  .option("--yes", "accept the plan and the preview")
  .option("--file <path>", "send this file too; may be repeated", (path, held: string[] = []) => [...held, path])
  .option("--continue", "go on with the latest session")
  .option("--check <command>", "a command that must pass, or the change is rolled back")
  .addOption(protocolOption());

defineCommand(program, "apply [file]", "apply a reply from a file or stdin (-)", () => import("./commands/apply"))
  .option("--dry-run", "show the diff, and write nothing")
  .option("--fix", "allow safe fixes, such as a shift of indentation")
  .option("--force", "apply an edit that looks like damage")
  .option("--check <command>", "a command that must pass, or the change is rolled back")
  .addOption(protocolOption())
  .option("--model <name>", "the model that wrote the reply, for the trace")
  .option("--session <id>", "your own session's id, for the trace");

defineCommand(program, "undo", "take back the latest change", async () => (await import("./commands/undo")).undo);

defineCommand(program, "redo", "make an undone change again", async () => (await import("./commands/undo")).redo);

defineCommand(
  program,
  "show <trace-id>",
  "print a trace; the start of its id will do",
  () => import("./commands/show"),
);

defineQueryCommand(
  program,
  "traces",
  "list the traces that match, newest first",
  () => import("./commands/traces"),
).option("--limit <n>", "how many to list", wholeNumber(0), 50);

defineCommand(program, "index", "bring the search index up to date", () => import("./commands/index")).option(
  "--rebuild",
  "start from an empty index",
);

defineQueryCommand(program, "report", "print failure rates as Markdown", () => import("./commands/report")).option(
  "--max-failure-rate <percent>",
  "exit with 1 if more of the APPLY runs failed",
);

defineQueryCommand(program, "export", "print or send the traces that match", () => import("./commands/export"))
  .addOption(
    new Option("--format <format>", "whole traces, one row each, or OpenTelemetry spans")
      .choices(["jsonl", "csv", "otlp"])
      .default("jsonl"),
  )
  .option("--follow", "with otlp: go on sending runs as they end")
  .option("--include-text", "with otlp: also send prompts, replies, diagnoses and diffs");

defineCommand(
  program,
  "import <file>",
  "make traces of another agent's edits (JSON Lines; - for stdin)",
  () => import("./commands/import"),
);

defineCommand(program, "mcp", "serve the Model Context Protocol on stdio", () => import("./commands/mcp")).option(
  "--allow-write",
  "add the tools apply_edits and undo",
);

const golden = program.command("golden").description("regression tests made from real runs");

defineCommand(
  golden,
  "save [trace_id] [out]",
  "save a run as a golden, and replay it (default: the newest run that has ended)",
  () => import("./commands/golden-save"),
)
  .option("--name <name>", "the file's name after its number (default: from the request)")
  .option("--keep-secrets", "save it although it holds what looks like a secret");

defineCommand(
  golden,
  "test [dir]",
  "test a golden, or all in a folder (default: docs/golden_traces)",
  () => import("./commands/golden-test"),
)
  .addOption(new Option("--update", "accept each new result in place of the old one").conflicts("agent"))
  .option("--junit <file>", "write a JUnit report")
  .option("--agent <cmd>", "take the replies from this command, which is given {goal, files} on stdin");

defineQueryCommand(
  program,
  "replay",
  "run the traces that match through today's engine, writing nothing",
  () => import("./commands/replay"),
);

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
