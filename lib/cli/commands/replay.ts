import { replayTrace } from "../../goldens/replay/replay-trace";
import {
  byVerdict,
  perVerdict,
  REPLAY_VERDICTS,
  type Replayed,
  VERDICTS_IN_ORDER,
} from "../../goldens/replay/replay-verdicts";
import { allOf } from "../../protocol/result";
import { matchingTraceIds } from "../../trace-index/query/search-traces";
import { resolveTraceId } from "../../traces/read-trace";
import { type CommandContext, type ExitCode, must } from "../command-context";
import { colors, printable, printJson, printLine, progressLine } from "../output";
import { prepareQuery } from "../update-index";

const MAX_LISTED = 20;
/** As much of an id as the lists show. A shorter start could as well be a word to look for. */
const SHORT_ID_CHARS = 8;

export async function run(context: CommandContext, words: string[]): Promise<ExitCode> {
  const ids = await chosenTraceIds(context, words);
  const progress = progressLine("Replaying traces");
  const replayed = ids.map((id, done) => {
    progress.show({ done, total: ids.length });
    return replayTrace(context.workspace, id);
  });
  progress.clear();

  const sorted = byVerdict(replayed);
  if (context.json) {
    printJson({
      total: replayed.length,
      ...perVerdict((verdict) => sorted[verdict].length),
      ids: perVerdict((verdict) => sorted[verdict].map(({ trace_id }) => trace_id)),
      notes: Object.fromEntries(replayed.flatMap(({ trace_id, note }) => (note ? [[trace_id, note]] : []))),
    });
  } else if (replayed.length === 0) {
    printLine("No trace matches.");
  } else {
    for (const verdict of VERDICTS_IN_ORDER) printGroup(REPLAY_VERDICTS[verdict].label, sorted[verdict]);
  }
  return sorted.broken.length + sorted.different_bytes.length === 0 ? 0 : 1;
}

/** The traces that the words name by their ids, or else those that match them as a query. */
export async function chosenTraceIds(context: CommandContext, words: string[]): Promise<string[]> {
  const named = allOf(words.map((word) => resolveTraceId(context.workspace, word)));
  const areIds =
    named.ok &&
    words.length > 0 &&
    words.every((word, at) => word.length >= SHORT_ID_CHARS || word === named.value[at]);
  if (areIds) return [...new Set(named.value)];
  const { filter } = await prepareQuery(context, words);
  return must(await matchingTraceIds(context.workspace, filter));
}

function printGroup(label: string, traces: Replayed[]): void {
  printLine(`${colors.bold(label.padEnd(16))}${traces.length.toLocaleString("en-US").padStart(7)}`);
  const noted = traces.filter(({ note }) => note !== null);
  for (const { trace_id, note } of noted.slice(0, MAX_LISTED)) {
    printLine(`  ${colors.dim(printable(trace_id))}  ${printable(note ?? "")}`);
  }
  if (noted.length > MAX_LISTED) printLine(`  And ${noted.length - MAX_LISTED} more; --json lists them all.`);
}
