import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { type StandInModel, startStandInModel } from "../../lib/model/testing/stand-in-model";
import type { Result } from "../../lib/protocol/result";
import { editReply, planReply } from "../../lib/run/testing/replies";
import type { Host } from "../../lib/runner/host";
import { acceptPreview } from "../../lib/session/moves/decide";
import { whenIdle } from "../../lib/session/moves/jobs";
import type { Started } from "../../lib/session/moves/perform";
import { sendMessage } from "../../lib/session/moves/send-message";
import { loadPageView, type PageView } from "../../lib/session/view/page-view";
import { defaultSettings } from "../../lib/settings/settings";
import { packageRoot } from "../../lib/system/package-root";
import { withoutPrintedEvents } from "../../lib/traces/recorder";
import { openWorkspace } from "../../lib/workspace/workspace";
import { median, type Ratio, ratioOf } from "./measure";

const FILE = "source.txt";
const SIZES = { "100 KB": 100_000, "2 MB": 2_000_000 };
const STEPS = 30;
const SESSIONS = 5;

function unwrap<T>(result: Result<T>): T {
  if (!result.ok) throw new Error(result.message);
  return result.value;
}

/** Generated lines would compress far better than real code, so the file is cut from Node's type declarations. */
function realSource(bytes: number): string {
  const folder = path.join(packageRoot(), "node_modules", "@types", "node");
  const names = fs.readdirSync(folder).filter((name) => name.endsWith(".d.ts"));
  const all = names.map((name) => fs.readFileSync(path.join(folder, name), "utf8")).join("");
  const source = all.padEnd(bytes, all).slice(0, bytes);
  const middle = source.indexOf("\n", bytes / 2) + 1;
  return `${source.slice(0, middle)}const RETRY_LIMIT = 0;\n${source.slice(middle)}\n`;
}

function bytesIn(folder: string): number {
  const entries = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
  const files = entries.filter((entry) => entry.isFile());
  return files.reduce((sum, { parentPath, name }) => sum + fs.statSync(path.join(parentPath, name)).size, 0);
}

/** A new workspace with one file, and one session in it. Each move ends with the view that its page is sent. */
class Project {
  readonly host: Host;
  private sessionId: string | null = null;
  private limit = 0;

  constructor(
    top: string,
    private readonly model: StandInModel,
    private readonly source: string,
  ) {
    const root = fs.mkdtempSync(path.join(top, "workspace-"));
    fs.writeFileSync(path.join(root, FILE), source);
    const settings = { ...defaultSettings(), llm_api_url: model.url, llm_model: "stand-in" };
    this.host = { workspace: unwrap(openWorkspace(root, `${root}-home`)), settings };
  }

  async plan(): Promise<void> {
    this.model.reply(planReply());
    await this.settle(sendMessage(this.host, this.sessionId, `raise RETRY_LIMIT in ${FILE}`));
  }

  async previewAndApply(message = `apply: raise RETRY_LIMIT in ${FILE}`): Promise<void> {
    this.model.reply(this.nextReply());
    const { pending } = await this.settle(sendMessage(this.host, this.sessionId, message));
    if (pending?.type !== "preview") throw new Error("The session made no preview.");
    const step = (await this.settle(acceptPreview(this.host, pending.ticket))).steps.at(-1);
    if (step?.type !== "run" || step.outcome !== "applied") throw new Error("The preview was not applied.");
  }

  /** Small source files beside the one that is edited, some of which a request will have picked for it. */
  addNeighbours(): void {
    const source = path.join(packageRoot(), "lib", "engine");
    const filter = (name: string): boolean => !/fixtures|\.test\./.test(path.basename(name));
    fs.cpSync(source, path.join(this.host.workspace.root, "engine"), { recursive: true, filter });
  }

  applyByCommand(): void {
    const { root, home } = this.host.workspace;
    const command = [path.join(packageRoot(), "dist", "papayu.js"), "apply", "-", "-C", root];
    const env = { ...process.env, PAPAYU_HOME: home };
    execFileSync(process.execPath, command, { env, input: this.nextReply(), stdio: "pipe" });
  }

  /** All of `.papa-yu` and the home folder. */
  storedBytes(): number {
    return bytesIn(this.host.workspace.dataFolder) + bytesIn(this.host.workspace.home);
  }

  private nextReply(): string {
    const [before, after] = [`RETRY_LIMIT = ${this.limit};`, `RETRY_LIMIT = ${++this.limit};`];
    return editReply(FILE, this.source.replace("RETRY_LIMIT = 0;", before), before, after);
  }

  private async settle(started: Started): Promise<PageView> {
    this.sessionId = unwrap(started).session_id;
    await whenIdle(this.sessionId);
    return JSON.parse(JSON.stringify(unwrap(loadPageView(this.host, this.sessionId))));
  }
}

async function storedByOneEdit(top: string, model: StandInModel): Promise<Ratio[]> {
  const ways: Record<string, (project: Project) => unknown> = {
    "papayu apply": (project) => project.applyByCommand(),
    "a session's APPLY run": (project) => project.previewAndApply(),
    "an APPLY run with picked files": (project) => {
      project.addNeighbours();
      return project.previewAndApply();
    },
    "a PLAN run and its APPLY run": (project) => project.plan().then(() => project.previewAndApply("ok")),
  };
  const ratios: Ratio[] = [];
  for (const [size, bytes] of Object.entries(SIZES)) {
    const source = realSource(bytes);
    for (const [way, edit] of Object.entries(ways)) {
      const project = new Project(top, model, source);
      await edit(project);
      const { dataFolder, stateFolder } = project.host.workspace;
      const folders = [
        `${dataFolder}/objects`,
        `${dataFolder}/traces`,
        `${stateFolder}/sessions`,
        `${stateFolder}/undo`,
      ];
      const detail = folders.map((folder) => `${path.basename(folder)} ${Math.round(bytesIn(folder) / 1000)} KB`);
      const ratio = project.storedBytes() / Buffer.byteLength(source);
      ratios.push({ name: `Stored by ${way} / the file of ${size}`, ratio, target: 4, detail: detail.join(", ") });
    }
  }
  return ratios;
}

async function lateStep(top: string, model: StandInModel): Promise<Ratio> {
  // A small file makes each step cheap, so that what grows with the session shows most.
  const source = realSource(5000);
  const sessions: number[][] = [];
  // The first session only warms up.
  while (sessions.length <= SESSIONS) {
    const project = new Project(top, model, source);
    const times: number[] = [];
    while (times.length < STEPS) {
      const start = performance.now();
      await project.previewAndApply();
      times.push(performance.now() - start);
    }
    sessions.push(times);
  }
  const timeOf = (step: number): number => median(sessions.slice(1).map((times) => times[step - 1] ?? Number.NaN));
  return ratioOf("The 30th step of a session / the third", timeOf(STEPS), timeOf(3), 1.5);
}

/** What a one-line edit leaves on disk, and what a long session's step costs. The model is a scripted stand-in. */
export async function run(): Promise<Ratio[]> {
  const top = fs.mkdtempSync(path.join(os.tmpdir(), "papayu-bench-"));
  const model = await startStandInModel();
  try {
    return await withoutPrintedEvents(async () => [...(await storedByOneEdit(top, model)), await lateStep(top, model)]);
  } finally {
    await model.close();
    fs.rmSync(top, { recursive: true, force: true });
  }
}
