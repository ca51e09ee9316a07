import { plural } from "../../engine/text/lines";
import { listSessions, type SessionOrder } from "../../reports/sessions";
import { listSessionRecords } from "../../session/store/session-store";
import { describeTrouble } from "../../story/tell-story";
import { type CommandContext, colors, type ExitCode, fail, printAside, printJson, printLine } from "../command-context";
import { oneLine, prepareQuery } from "../update-index";

export async function run(
  context: CommandContext,
  words: string[],
  { limit, sort }: { limit?: number; sort: SessionOrder },
): Promise<ExitCode> {
  const query = await prepareQuery(context, words);
  if (!query.ok) return fail(context, query);
  const { workspace, json } = context;
  const options = {
    order: sort,
    limit: limit ?? (json ? Number.MAX_SAFE_INTEGER : 20),
    own: listSessionRecords(workspace),
  };
  const found = await listSessions(workspace, query.value.filter, options);
  if (!found.ok) return fail(context, found);
  const { total, sessions } = found.value;
  if (json) {
    printJson(found.value);
    return 0;
  }

  for (const session of sessions) {
    const { id, updated_at, source, edits, request, left_broken } = session;
    const head = [oneLine(id), colors.dim(`${updated_at.slice(0, 16)}Z`), oneLine(source), plural(edits, "edit")];
    printLine([...head, colors.yellow(describeTrouble(session).join("; "))].join("  ").trimEnd());
    if (request !== "") printLine(`  ${oneLine(request)}`);
    if (left_broken.length > 0) printLine(`  ${colors.red("broken:")} ${oneLine(left_broken.join(", "))}`);
  }
  const none =
    words.length > 0 ? "No session matches." : "No sessions yet. Try `papayu run`, or `papayu import --from all`.";
  const more = sessions.length < total ? " Raise --limit for more." : "";
  const shown = `${sessions.length} of ${total} shown.${more} List one's edits with \`papayu traces session:ID\`.`;
  printAside(colors.dim(total === 0 ? none : shown));
  return 0;
}
