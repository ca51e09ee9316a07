// The commands that read what was imported, on a usual amount and on ten times that.
import { importedSessions } from "./imported-sessions";
import { type BenchOptions, type Ratio, ratioOf, timeSides } from "./measure";
import { COMMAND, runNode } from "./server";

/** Each command, a piece of what it must print, and its target. An export prints every trace, the others a summary. */
const COMMANDS: [words: string[], printed: string, target: number][] = [
  [["sessions", "--sort", "trouble"], "raise the limit", 3],
  [["report"], "whitespace", 3],
  [["compare", "session:long", "path:file-0.txt"], "%", 3],
  [["export", "--format", "csv"], "short-99", 12],
  [["export", "--format", "jsonl"], "short-99", 12],
];

export async function run({ scratch }: BenchOptions): Promise<Ratio[]> {
  const [small, large] = [importedSessions(scratch, 200, 100), importedSessions(scratch, 2000, 1000)];
  const ratios: Ratio[] = [];
  for (const [words, printed, target] of COMMANDS) {
    const sides = {
      small: () => runNode(small, [COMMAND, ...words]),
      large: () => runNode(large, [COMMAND, ...words]),
    };
    if (!sides.large().includes(printed)) throw new Error(`\`${words.join(" ")}\` did not print "${printed}".`);
    const times = await timeSides(sides, { rounds: 3 });
    const name = words[0] === "export" ? words.join(" ") : words[0];
    ratios.push(ratioOf(`\`${name}\`, 1,000 sessions / 100`, times.large, times.small, target));
  }
  return ratios;
}
