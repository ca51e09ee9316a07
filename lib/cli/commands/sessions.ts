import { plural } from "../../engine/text/lines";
import { listSessions, type SessionOrder } from "../../reports/sessions";
import { listSessionRecords } from "../../session/store/session-store";
import { describeTrouble } from "../../story/tell-story";
import { type CommandContext, must } from "../command-context";
import { colors, oneLine, printAside, printJson, printLine } from "../output";
import { prepareQuery } from "../update-index";

type Options = { limit?: number; sort: SessionOrder };

export async function run(context: CommandContext, words: string[], { limit, sort }: Options): Promise<void> {
  const { filter } = await prepareQuery(context, words);
  const { workspace, json } = context;
  const most = limit ?? (json ? Number.MAX_SAFE_INTEGER : 20);
  const own = listSessionRecords(workspace);
  const found = must(await listSessions(workspace, filter, { order: sort, limit: most, own }));
  if (json) return printJson(found);

  const { total, sessions } = found;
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
}
