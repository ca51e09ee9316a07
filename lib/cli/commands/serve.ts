import { once } from "node:events";
import { type Result, refuse, succeed } from "../../protocol/result";
import { openSampleProject } from "../../sample/open-sample-project";
import { serveWorkspace } from "../../server/served-workspace";
import { startServer } from "../../server/start-server";
import { accessToken } from "../../settings/access-token";
import { defaultSettings, describeSettings, type Settings } from "../../settings/settings";
import { openWorkspace } from "../../workspace/workspace";
import { type CommandContext, cancellable, fail, must, printProblem } from "../command-context";
import { colors, printAside, printable, printJson, printLine } from "../output";

interface Options {
  port?: number;
  host: string;
  demo?: boolean;
  open: boolean;
}

/**
 * A bad saved value does not stop the server, since the Settings page is where it is mended.
 * The pages read the settings afresh; the server itself needs only the allowed hosts.
 */
export function readSettings(): Result<Settings> {
  const described = describeSettings();
  if (!described.ok) return described;
  for (const { source, problem } of Object.values(described.value)) {
    if (problem && source === "environment") return refuse("ERR_BAD_SETTING", problem);
  }
  const hosts = described.value.allowed_hosts.value;
  return succeed({ ...defaultSettings(), allowed_hosts: Array.isArray(hosts) ? hosts : [] });
}

/** Serves the web app until a signal stops it. */
export async function run(context: CommandContext, folder: string | undefined, options: Options): Promise<void> {
  if (options.demo && folder !== undefined) {
    fail("ERR_BAD_INPUT", "Give either a folder or --demo, which opens the sample project.");
  }
  const workspace = must(options.demo ? await openSampleProject() : openWorkspace(folder ?? context.workspace.root));
  const token = must(accessToken());

  const { recoveries } = await serveWorkspace(workspace, context.settings.labels);
  for (const { message } of recoveries) printAside(colors.yellow(printable(message)));

  const { host, port } = options;
  const origin = await startServer({ host, port, token, allowedHosts: context.settings.allowed_hosts });
  // Here and below, Next's timers and the open connections would keep the process alive.
  if (!origin.ok) process.exit(printProblem(context.json, origin));

  const stopped = cancellable((signal) => once(signal, "abort"));
  const url = `${origin.value}/?token=${encodeURIComponent(token)}`;
  if (context.json) printJson({ url, workspace: workspace.root });
  else printLink(url, workspace.root);
  if (options.open && process.stdout.isTTY) void openBrowser(url);

  await stopped;
  process.exit(0);
}

function printLink(url: string, root: string): void {
  printLine(`\n${colors.bold("papayu")} is serving ${printable(root)}\n`);
  printLine(`  ${colors.cyan(url)}\n`);
  printLine(colors.dim("The link holds your access token. Press Ctrl+C to stop."));
}

async function openBrowser(url: string): Promise<void> {
  const { default: open } = await import("open");
  await open(url).catch(() => printAside("No browser could be opened. Open the link yourself."));
}
