// `npm run manual`: makes the manual's command output and pictures again, from the sample project. Build first.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { chromium, type Page } from "@playwright/test";
import { ROOT, ServedApp } from "../../e2e/support/served-app";
import { CHROMIUM_FLAGS, findChromium } from "../chromium.mjs";
import { scriptedLog } from "./scripted-log";

const DOCS = path.join(ROOT, "docs");
const WIDTH = 1280;
const MISSED_REQUEST = "show weights with two decimals in src/format.ts";

const app = new ServedApp();

function refuseLocalPaths(text: string, name: string): void {
  const found = [ROOT, `${os.tmpdir()}${path.sep}`].find((folder) => text.includes(folder));
  if (found) throw new Error(`${name} shows a path of this machine, ${found}:\n${text}`);
}

async function stdoutOf(args: string[], input?: string): Promise<string> {
  const { code, stdout, stderr } = await app.cli(args, { input });
  if (code !== 0) throw new Error(`papayu ${args.join(" ")} exited with ${code}:\n${stdout}${stderr}`);
  return stdout;
}

/** Replaces the page's one `console` block that starts with this command. */
function putOutput(page: string, args: string[], output: string): void {
  const line = args.map((word) => (word.includes(" ") ? `"${word}"` : word)).join(" ");
  const block = new RegExp(`^(\`{3,})console\\n\\$ papayu ${args[0]}\\b[^]*?^\\1$`, "m");
  const file = path.join(DOCS, page);
  const text = fs.readFileSync(file, "utf8");
  if (!block.test(text)) throw new Error(`${page} has no console block for \`papayu ${args[0]}\`.`);
  refuseLocalPaths(output, line);
  const fence = output.includes("```") ? "````" : "```";
  const shown = `${fence}console\n$ papayu ${line}\n${output.replace(/ +$/gm, "").trim()}\n${fence}`;
  fs.writeFileSync(
    file,
    text.replace(block, () => shown),
  );
}

async function showCommand(page: string, ...args: string[]): Promise<void> {
  putOutput(page, args, await stdoutOf(args));
}

/** The hook answers in JSON. The manual shows the text in it, which is what the model reads. */
async function showHook(): Promise<void> {
  const call = {
    tool_name: "Edit",
    tool_use_id: "scripted-call",
    tool_input: {
      file_path: app.path("src/retry.ts"),
      old_string: "\tthrow lastError;",
      new_string: "\tthrow new Error(String(lastError));",
    },
  };
  const send = (event: string, fields: object): Promise<string> => {
    const payload = { session_id: "scripted-hook", cwd: app.workspace, hook_event_name: event, ...fields };
    return stdoutOf(["hook", "claude-code"], JSON.stringify(payload));
  };
  await send("PreToolUse", call);
  const tool_response = "<tool_use_error>String to replace not found in file.</tool_use_error>";
  const answer = JSON.parse(await send("PostToolBatch", { tool_calls: [{ ...call, tool_response }] }));
  const pipe = ["<", "miss.json", "|", "jq", "-r", ".hookSpecificOutput.additionalContext"];
  putOutput("hooks.md", ["hook", "claude-code", ...pipe], answer.hookSpecificOutput.additionalContext);
}

/** Takes what lies under the top bar, which names the scratch folder. */
async function takePicture(page: Page, name: string, height = 820): Promise<void> {
  await page.setViewportSize({ width: WIDTH, height });
  await page.mouse.move(0, 0);
  // Monaco colours its text a moment after it has drawn it.
  await page.waitForTimeout(2000);
  refuseLocalPaths(await page.getByRole("main").innerText(), name);
  const top = (await page.getByRole("banner").first().boundingBox())?.height ?? 0;
  const clip = { x: 0, y: top, width: WIDTH, height: height - top };
  await page.screenshot({ path: path.join(DOCS, "images", `${name}.png`), clip, animations: "disabled" });
}

async function takePictures(page: Page, missId: string): Promise<void> {
  await page.goto(app.link(`/traces/${missId}`));
  await page.locator(".view-line").first().waitFor();
  await takePicture(page, "miss");

  await page.goto(app.link("/traces?q=code:*"));
  await page.locator("tr[data-trace]").first().waitFor();
  await takePicture(page, "traces", 813);

  await page.goto(app.link("/sessions/scripted-session"));
  await page
    .getByRole("region", { name: "Timeline" })
    .getByRole("link", { name: /failed/ })
    .last()
    .click();
  await page.getByRole("region", { name: "Since it last passed" }).waitFor();
  await takePicture(page, "story", 600);

  await page.goto(app.link("/experiments"));
  await page.getByRole("link", { name: "scripted-example" }).click();
  await page.getByRole("heading", { name: "scripted-example", level: 1 }).waitFor();
  await takePicture(page, "experiment", 798);

  await page.goto(app.link());
  await page.getByRole("button", { name: "allow slow answers in config.json" }).click();
  await page.getByRole("button", { name: "OK", exact: true }).click();
  await page.locator(".view-line").first().waitFor();
  await takePicture(page, "review", 860);
}

const browser = await chromium.launch({ executablePath: findChromium(), args: CHROMIUM_FLAGS });
try {
  await app.start({ demo: true });
  const log = path.join(app.userHome, "scripted-session.jsonl");
  fs.writeFileSync(log, scriptedLog(app));
  await stdoutOf(["import", log]);
  const missId: string = JSON.parse(await stdoutOf(["traces", "code:*", MISSED_REQUEST, "--json"])).traces[0].trace_id;

  await showCommand("traces.md", "traces", "cause:differs");
  await showCommand("traces.md", "sessions", "--sort", "trouble", "--limit", "2");
  const report = ["report", "source:claude-code"];
  putOutput("traces.md", [...report, "|", "head", "-16"], (await stdoutOf(report)).split("\n", 16).join("\n"));
  await showCommand("debugging.md", "show", missId.slice(0, 8));
  await showCommand("experiments.md", "rerun", "--name", "scripted-example");
  await takePictures(await browser.newPage({ viewport: { width: WIDTH, height: 860 } }), missId);
  await showHook();
  await showCommand("sessions.md", "run", "fix the retry count in src/retry.ts", "--yes");
} finally {
  await browser.close();
  await app.dispose();
}
