import { execFileSync } from "node:child_process";
import { writeVariedTraces } from "../../lib/trace-index/testing/varied-traces";
import type { Workspace } from "../../lib/workspace/workspace";
import { type BenchOptions, type Ratio, ratioOf, timeSides } from "./measure";
import { COMMAND, runNode, type Server, serve, workspaceIn } from "./server";

const CODE = "ERR_EDIT_AMBIGUOUS";
const PAGE = pageFor(`code:${CODE}`);

/** The trace inspector against `rg -l` over the same invented traces, 8% of them failing. */
export async function run({ scratch, traces = "100000" }: BenchOptions): Promise<Ratio[]> {
  const count = Number(traces);
  const ws = workspaceIn(scratch, "workspace");
  writeVariedTraces(ws.root, count);
  const index = (...options: string[]): void => {
    const { indexed } = JSON.parse(runNode(ws, [COMMAND, "index", "--json", ...options]));
    if (indexed !== count) throw new Error(`${indexed} of ${count} traces were indexed.`);
  };
  const rg = (): number => ripgrep(ws);
  const indexing = await timeSides({ rg, first: () => index("--rebuild"), restart: () => index() }, { rounds: 3 });

  const server = await serve(ws);
  try {
    await expectTotal(server, rg());
    await warmUp(server);
    const pages = await timeSides(
      {
        rg,
        code: () => server.get(PAGE),
        word: () => server.get(pageFor("webhook")),
        overview: () => server.get("/overview"),
      },
      { rounds: 7 },
    );
    return [
      ratioOf(`${count.toLocaleString("en-US")} traces: first index / \`rg\``, indexing.first, indexing.rg, 20),
      ratioOf("… restart / `rg`", indexing.restart, indexing.rg, 2),
      ratioOf("… a code's page / `rg`", pages.code, pages.rg, 0.1),
      ratioOf("… a word's page / `rg`", pages.word, pages.rg, 0.1),
      ratioOf("… the overview / `rg`", pages.overview, pages.rg, 1),
    ];
  } finally {
    await server.stop();
  }
}

/** The number of files that hold the code. */
function ripgrep(ws: Workspace): number {
  return execFileSync("rg", ["-l", CODE, ".papa-yu/traces"], { cwd: ws.root, encoding: "utf8" }).split("\n").length - 1;
}

/** A fast page that showed something else would prove nothing. */
async function expectTotal(server: Server, total: number): Promise<void> {
  const text = (await server.get(PAGE)).replace(/<!--.*?-->|<[^>]*>/g, " ");
  if (!new RegExp(`\\b${total.toLocaleString("en-US")}\\s+trace`).test(text)) {
    throw new Error(`The page does not say "${total} traces", which is what rg finds.`);
  }
}

async function warmUp(server: Server): Promise<void> {
  for (let request = 0; request < 30; request++)
    await server.get(pageFor(request % 2 ? "cause:stale" : "outcome:failed"));
}

function pageFor(query: string): string {
  return `/traces?q=${encodeURIComponent(query)}`;
}
