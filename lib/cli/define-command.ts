import { Command, InvalidArgumentError, Option } from "commander";
import { version } from "../../package.json";
import { isLabel } from "../settings/setting-table";
import { loadSettings, withLabels } from "../settings/settings";
import { openWorkspace } from "../workspace/workspace";
import { type CommandContext, CommandFailure, type ExitCode, must, printProblem } from "./command-context";

interface CommandModule {
  /** For a command that can do with less than all of the settings being good. */
  readSettings?: typeof loadSettings;
  /** After the context come the command's arguments in order, and then its options. No exit code means 0. */
  run(context: CommandContext, ...argumentsAndOptions: never[]): Promise<ExitCode> | Promise<void>;
}

type Load = () => Promise<CommandModule>;

export const program = new Command("papayu")
  .description("Safe LLM file edits, and a trace inspector that explains the ones that fail.")
  .version(version)
  .option("-C <dir>", "the workspace (default: PAPAYU_WORKSPACE, else the current folder)")
  .option("--json", "print one JSON value on stdout, and nothing else there")
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError("Add --help for the usage.")
  .exitOverride();

/** Adds a command whose code is loaded only when it runs, so that each starts as fast as it can. */
export function defineCommand(usage: string, description: string, load: Load, parent = program): Command {
  const command = parent.command(usage).description(description);
  return command.action(async (...given: unknown[]) => {
    process.exitCode = await runCommand(command, load, given.slice(0, -1));
  });
}

/** A command that takes a query, whose negated terms (`-code:…`) look like options. */
export function defineQueryCommand(name: string, description: string, load: Load): Command {
  return defineCommand(`${name} [query...]`, description, load)
    .allowUnknownOption()
    .hook("preAction", (command) => {
      const unknown = command.args.find((word) => /^--\w/.test(word));
      if (unknown) command.error(`error: unknown option '${unknown}'`);
    });
}

/** For a command that makes traces. The labels reach it in its settings. */
export function labelOption(): Option {
  return new Option("--label <key=value>", "label each new trace; may be repeated").argParser(
    (label: string, held: string[] = []) => {
      if (isLabel(label)) return [...held, label];
      throw new InvalidArgumentError("Give key=value, with no space or comma in the key.");
    },
  );
}

/** An option parser for a whole number within bounds. */
export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    const bounds = most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
    throw new InvalidArgumentError(`Give a whole number ${bounds}.`);
  };
}

/** An option parser for a percentage. */
export function percentage(text: string): number {
  if (/^(\d+\.?\d*|\.\d+)%?$/.test(text) && Number.parseFloat(text) <= 100) return Number.parseFloat(text);
  throw new InvalidArgumentError("Give a percentage from 0 to 100, such as 2.5.");
}

async function runCommand(command: Command, load: Load, given: unknown[]): Promise<ExitCode> {
  const options = command.optsWithGlobals<{ C?: string; json?: boolean; label?: string[] }>();
  const { C: folder = process.env.PAPAYU_WORKSPACE || process.cwd(), json = false, label = [] } = options;
  const { run, readSettings = loadSettings } = await load();
  const settings = readSettings();
  try {
    const context = { settings: withLabels(must(settings), label), workspace: must(openWorkspace(folder)), json };
    return (await run(context, ...(given as never[]))) ?? 0;
  } catch (error) {
    if (!(error instanceof CommandFailure)) throw error;
    const exitCode = printProblem(json, error.problem, error.extra);
    // Settings that can't be read are wrong settings, whatever the code.
    return settings.ok ? exitCode : 2;
  }
}
