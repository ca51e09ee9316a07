// The gate for secrets: it scans a file, and gives what may be sent of it.
import { createGate } from "../../lib/secrets/gate";
import { type Ratio, ratioOf, timeSides } from "./measure";
import { ownSource } from "./source-code";

const PATH = "src/module.ts";
const CHARS_A_SECRET = 10_000;

export async function run(): Promise<Ratio[]> {
  const source = ownSource();
  let count = 0;
  // Each call has text of its own, so that nothing remembered from an earlier one serves it.
  const gate = (chars: number): void => {
    let [text, token] = ["", ""];
    while (text.length < chars) {
      token = `ghp_${String(++count).padStart(36, "aB3xZ9")}`;
      text += `${source.slice(text.length, text.length + CHARS_A_SECRET)}\nsend("${token}");\n`;
    }
    const sent = createGate([{ path: PATH, text }]).text(text, PATH);
    if (sent.includes(token)) throw new Error("The gate let a token through.");
  };
  const times = await timeSides({ small: () => gate(100_000), large: () => gate(1_000_000) }, { rounds: 7 });
  return [ratioOf("Withholding secrets in 1 MB / 100 KB", times.large, times.small, 12)];
}
