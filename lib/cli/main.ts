import { type Command, CommanderError, Option } from "commander";
import { AGENT_NAMES, HOOKED_AGENTS } from "../agents/table";
import { defineCommand, defineQueryCommand, labelOption, percentage, program, wholeNumber } from "./define-command";
import { printJson } from "./output";

function protocolOption(): Option {
  return new Option("--protocol <n>", "the protocol version: 1, 2 or 3").argParser(wholeNumber(1, 3));
}

/** An option parser for a flag that may be repeated. */
function each<T>(parse: (text: string) => T): (text: string, held?: T[]) => T[] {
  return (text, held = []) => [...held, parse(text)];
}

program.commandsGroup("Edit a folder:");

defineCommand("run <message>", "ask for a change, review it, and apply it", () => import("./commands/run"))
  .option("--yes", "accept the plan, a check that the model asks for, and the preview")
  .option(
    "--tries <n>",
    "with --yes: repair and write again until the check passes, up to n writes",
    wholeNumber(1, 20),
  )
  .option("--force", "write a change that --yes would stop at")
  .option("--strict", "let any damage stop --yes")
  .option("--verbose", "print the event lines on a terminal too")
  .option("--file <path>", "send this file too, or - for stdin; may be repeated", each(String))
  .option("--continue", "go on with the latest session")
  .option("--check <command>", "a command that must pass, or the change is rolled back")
  .addOption(protocolOption())
  .addOption(labelOption());

defineCommand("serve [dir]", "start the web app, and print its link", () => import("./commands/serve"))
  .option("--port <n>", "the port (default: 4870, or a free one if that is taken)", wholeNumber(0, 65535))
  .option("--host <host>", "the address to listen on", "127.0.0.1")
  .option("--demo", "open a scratch copy of the sample project")
  .addOption(labelOption())
  .option("--no-open", "do not open a browser");

defineCommand("apply [file]", "apply a reply from a file or stdin (-)", () => import("./commands/apply"))
  .option("--dry-run", "show the diff, and write nothing")
  .option("--fix", "allow safe fixes, such as a shift of indentation")
  .option("--strict", "refuse all damage, such as an undefined name, and not only broken syntax")
  .option("--force", "apply an edit that looks like damage, or breaks a file's syntax")
  .option("--check <command>", "a command that must pass, or the change is rolled back")
  .addOption(protocolOption())
  .addOption(labelOption())
  .option("--model <name>", "the model that wrote the reply, for the trace")
  .option("--session <id>", "your own session's id, for the trace");

defineCommand("undo", "take back the latest change", async () => (await import("./commands/undo")).undo);

defineCommand("redo", "make an undone change again", async () => (await import("./commands/undo")).redo);

program.commandsGroup("See why edits fail:");

defineQueryCommand("traces", "list the traces that match, newest first", () => import("./commands/traces"))
  .option("--limit <n>", "how many to list", wholeNumber(0), 50)
  .option("--sort <key>", "time, outcome, model or tokens; :asc or :desc may follow");

defineCommand("show <trace-id>", "print a trace; the start of its id will do", () => import("./commands/show"));

defineQueryCommand("sessions", "list our own sessions and every agent's", () => import("./commands/sessions"))
  .addOption(
    new Option("--sort <order>", "the latest or the most troubled first")
      .choices(["recent", "trouble"])
      .default("recent"),
  )
  .option("--limit <n>", "how many to list (default: 20, or all with --json)", wholeNumber(0));

defineQueryCommand("report", "print findings and failure rates as Markdown", () => import("./commands/report")).option(
  "--max-failure-rate <percent>",
  "exit with 1 if more of the APPLY runs failed",
  percentage,
);

defineQueryCommand("export", "print or send the traces that match", () => import("./commands/export"))
  .addOption(
    new Option("--format <format>", "whole traces, one row each, or OpenTelemetry spans")
      .choices(["jsonl", "csv", "otlp"])
      .default("jsonl"),
  )
  .option("--follow", "with otlp: go on sending runs as they end")
  .option("--include-text", "with otlp: also send prompts, replies, diagnoses and diffs");

defineCommand("index", "bring the search index up to date", () => import("./commands/index")).option(
  "--rebuild",
  "start from an empty index",
);

program.commandsGroup("Connect an agent:");

defineCommand(
  "import [path]",
  "make traces of an agent's edits, from its log, a folder of logs, or JSON Lines (- for stdin)",
  () => import("./commands/import"),
)
  .option("--from <agent>", `find this workspace's logs: ${AGENT_NAMES.join(", ")} or all`)
  .option("--follow", "keep importing as the logs grow")
  .addOption(labelOption());

// A hook finds its own workspace, and must not fail on a bad setting.
program
  .command("hook <agent>")
  .description(
    `diagnose an agent's edit, from its payload on stdin: ${HOOKED_AGENTS.map(({ name }) => name).join(", ")}`,
  )
  .option("--setup", "print what to add to the agent's settings, and how to install its plugin")
  .action(async (agent: string, _options: object, command: Command) => {
    process.exitCode = (await import("./commands/hook")).run(agent, command.optsWithGlobals());
  });

defineCommand("mcp", "serve the Model Context Protocol on stdio", () => import("./commands/mcp"))
  .addOption(labelOption())
  .option("--strict", "refuse all damage, such as an undefined name, and not only broken syntax")
  .option("--force", "take an edit that looks like damage, or breaks a file's syntax")
  .option("--allow-write", "add the tools apply_edits and undo");

program.commandsGroup("Test and compare:");

const golden = program.command("golden").description("regression tests made from real runs");

defineCommand(
  "save [trace_id] [out]",
  "save a run as a golden, and replay it (default: the newest run that has ended)",
  () => import("./commands/golden-save"),
  golden,
)
  .option("--name <name>", "the file's name after its number (default: from the request)")
  .option("--keep-secrets", "save it although it holds what looks like a secret");

defineCommand(
  "test [dir]",
  "test a golden, or all in a folder (default: docs/golden_traces)",
  () => import("./commands/golden-test"),
  golden,
)
  .addOption(new Option("--update", "accept each new result in place of the old one").conflicts("agent"))
  .option("--junit <file>", "write a JUnit report")
  .option("--agent <cmd>", "take the replies from this command, which is given {goal, files} on stdin");

defineQueryCommand(
  "replay",
  "run the traces that match through today's engine, writing nothing",
  () => import("./commands/replay"),
);

defineQueryCommand(
  "rerun",
  "ask the requests of the traces that match again, in memory, and score the variants",
  () => import("./commands/rerun"),
)
  .option("--model <name>", "a model saved in Settings, or one at the current URL; may be repeated", each(String))
  .option(
    "--agent <cmd>",
    "your own command, given {goal, files, protocol, messages} on stdin; may be repeated",
    each(String),
  )
  .option("--prompt <file>", "the rules in a file, or saved under this name, or default; may be repeated", each(String))
  .option("--protocol <n>", "the protocol version: 1, 2 or 3; may be repeated", each(wholeNumber(1, 3)))
  .option("--goldens [dir]", "take goldens as cases; with no query, only those")
  .option("--repeat <n>", "how often to ask each case (default: 1)", wholeNumber(1, 100))
  .option(
    "--judge <cmd>",
    "a command that is given {goal, before, after} on stdin, and passes a change with exit code 0",
  )
  .option("--name <name>", "the experiment's name; alone it resumes that experiment, and with --judge judges it again")
  .option("--concurrency <n>", "how many calls at a time", wholeNumber(1, 64), 4)
  .option("--yes", "start without asking")
  .addOption(labelOption())
  .option(
    "--max-failure-rate <percent>",
    "exit with 1 if more of a variant's runs failed, or any has no score",
    percentage,
  )
  .option("--junit <file>", "write a JUnit report");

defineQueryCommand("compare", "set the rates of two queries side by side", () => import("./commands/compare")).usage(
  '[options] "QUERY A" "QUERY B"',
);

program.commandsGroup("Help:").helpCommand(true);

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
