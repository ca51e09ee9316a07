// A draft of many files after many turns, through the page's actions. The model is a stand-in with a script.
import fs from "node:fs";
import path from "node:path";
import { type StandInModel, startStandInModel } from "../../lib/model/testing/stand-in-model";
import { editAction, replyOf } from "../../lib/run/testing/replies";
import type { PageView } from "../../lib/session/view/page-view";
import type { Workspace } from "../../lib/workspace/workspace";
import { runWithModel } from "./commands";
import { type BenchOptions, type Ratio, ratioOf, timeOf, timeSides } from "./measure";
import { type Server, serve, workspaceIn } from "./server";

const TURNS = 20;
const FUNCTIONS = 200;

/** One session, whose first turn edits every file, and each later turn one. */
class Draft {
  readonly #texts = new Map<string, string>();
  #view: PageView | undefined;
  #turns = 0;

  constructor(
    private readonly root: string,
    private readonly server: Server,
    private readonly model: StandInModel,
    count: number,
  ) {
    for (let n = 0; n < count; n += 1) {
      const lines = Array.from(
        { length: FUNCTIONS },
        (_, k) => `export function f${k}(a) { return a * ${n} + ${k}; }\n`,
      );
      this.#texts.set(`module-${n}-of-${count}.js`, lines.join(""));
    }
    for (const [name, text] of this.#texts) fs.writeFileSync(path.join(root, name), text);
  }

  async turn(): Promise<void> {
    const given = { session_id: this.#view?.id ?? null, text: this.#scriptTurn(), picks: [] };
    this.#view = await this.server.move("propose", given);
  }

  /** `--continue` takes the latest session, so a turn on the page comes first. The one after it renews the view. */
  async timeTurnInTerminal(ws: Workspace): Promise<number> {
    await this.turn();
    const time = await timeOf(() => runWithModel(ws, this.model, "--continue", this.#scriptTurn()));
    await this.turn();
    return time;
  }

  /** Gives the model its next reply, and returns the message that asks for it. */
  #scriptTurn(): string {
    const turn = this.#turns++;
    const [before, after] = [`f${turn}(a)`, `f${turn}(a, b)`];
    const edited = [...this.#texts].filter((_, place) => turn === 0 || place === turn % this.#texts.size);
    this.model.reply(replyOf(edited.map(([name, text]) => editAction(name, text, before, after))));
    for (const [name, text] of edited) this.#texts.set(name, text.replace(before, after));
    return `apply: add b to f${turn}`;
  }

  async apply(): Promise<void> {
    await this.server.move("apply", this.#view?.draft?.ticket ?? {});
    for (const [name, text] of this.#texts) {
      if (fs.readFileSync(path.join(this.root, name), "utf8") !== text) throw new Error(`${name} is wrong.`);
    }
  }
}

export async function run({ scratch }: BenchOptions): Promise<Ratio[]> {
  const ws = workspaceIn(scratch, "workspace");
  const model = await startStandInModel();
  const server = await serve(ws, { PAPAYU_LLM_API_URL: model.url, PAPAYU_LLM_MODEL: "stand-in" });
  try {
    const [small, large] = [new Draft(ws.root, server, model, 20), new Draft(ws.root, server, model, 200)];
    for (let turn = 0; turn < TURNS; turn += 1) for (const draft of [small, large]) await draft.turn();
    const turns = await timeSides({ small: () => small.turn(), large: () => large.turn() }, { rounds: 5 });
    const [smallCommand, largeCommand] = [await small.timeTurnInTerminal(ws), await large.timeTurnInTerminal(ws)];
    // The first apply of a server loads code, and so must not be the base.
    const [largeApply, smallApply] = [await timeOf(() => large.apply()), await timeOf(() => small.apply())];
    return [
      ratioOf("A 200-file draft after 20 turns: another turn / 20 files", turns.large, turns.small, 12),
      ratioOf("… one by `run --continue` / 20 files", largeCommand, smallCommand, 12),
      ratioOf("… Apply / 20 files", largeApply, smallApply, 12),
    ];
  } finally {
    await Promise.all([server.stop(), model.close()]);
  }
}
