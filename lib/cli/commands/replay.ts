import { replayTrace } from "../../goldens/replay/replay-trace";
import {
  byVerdict,
  perVerdict,
  REPLAY_VERDICTS,
  type Replayed,
  VERDICTS_IN_ORDER,
} from "../../goldens/replay/replay-verdicts";
import { matchingTraceIds } from "../../trace-index/query/search-traces";
import { type CommandContext, colors, type ExitCode, fail, printable, printJson, printLine } from "../command-context";
import { progressLine } from "../progress-line";
import { prepareQuery } from "../update-index";

const MAX_LISTED = 20;

export async function run(context: CommandContext, words: string[]): Promise<ExitCode> {
  const query = await prepareQuery(context, words);
  const ids = query.ok ? await matchingTraceIds(context.workspace, query.value.filter) : query;
  if (!ids.ok) return fail(context, ids);

  const progress = progressLine("Replaying traces");
  const replayed = ids.value.map((id, done) => {
    progress.show({ done, total: ids.value.length });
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

function printGroup(label: string, traces: Replayed[]): void {
  printLine(`${colors.bold(label.padEnd(16))}${traces.length.toLocaleString("en-US").padStart(7)}`);
  const noted = traces.filter(({ note }) => note !== null);
  for (const { trace_id, note } of noted.slice(0, MAX_LISTED)) {
    printLine(`  ${colors.dim(printable(trace_id))}  ${printable(note ?? "")}`);
  }
  if (noted.length > MAX_LISTED) printLine(`  And ${noted.length - MAX_LISTED} more; --json lists them all.`);
}
