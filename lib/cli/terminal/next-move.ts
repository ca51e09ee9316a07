import { isConfirmation } from "../../run/read-message";
import { unansweredRequests } from "../../run/take-reply";
import type { Host } from "../../runner/host";
import { acceptPreview, answerCheck, discardRun } from "../../session/moves/decide";
import { FOLLOW_UPS, type FollowUp, followUp } from "../../session/moves/follow-up";
import type { Started } from "../../session/moves/perform";
import { approvePlan, sendMessage } from "../../session/moves/send-message";
import { stopsOf, type Unattended, unattendedMove } from "../../session/moves/unattended";
import { takeAsContext } from "../../session/research/research-moves";
import type { Step } from "../../session/store/session";
import type { SessionView } from "../../session/view/session-view";
import { colors, printAside, printable, quoted } from "../output";
import { ask } from "./ask";

/** The options of `papayu run` that hold for one command only. */
interface Repeated {
  labels: string[];
  /** The workspace, where it is not the current folder. */
  folder?: string;
  check?: string;
  protocol?: number;
}

export interface Terminal {
  /** With `--yes`. */
  unattended: Unattended | null;
  mayAsk: boolean;
  repeated: Repeated;
}

/** The user's next move after `last`, the step that was just shown; or null where the command ends. */
export async function nextMove(host: Host, view: SessionView, last: Step, terminal: Terminal): Promise<Started | null> {
  const { pending, research_offer: offer, latest_run_id: runId, draft } = view;
  const { unattended, mayAsk } = terminal;
  const hint = (lead: string, ...words: string[]): null => {
    printAside(printable(`${lead}: ${continueCommand(terminal.repeated, ...words)}`));
    return null;
  };
  if (last.type === "research") {
    const isHeld = last.answer && takeAsContext(host, view.id, last.id).ok;
    return isHeld ? hint("The answer goes into your next request", "MESSAGE") : null;
  }
  if (offer && !offer.blocker) hint("To look it up", `online: ${offer.query}`);
  if (!runId || pending?.type === "paste") return null;
  if (pending?.type === "plan") warn(pending.changed_files.map((path) => `${path} has changed since the plan.`));

  if (unattended) {
    const tried = unattended.tries.at;
    const move = unattendedMove(host, view, unattended);
    if (unattended.tries.at > tried) printAside(colors.bold(`Try ${unattended.tries.at} of ${unattended.tries.of}`));
    if (move) return move;
    const stops = stopsOf(view, unattended);
    for (const stop of stops) printAside(`${colors.red(colors.bold("ERR_EDIT_SUSPICIOUS"))}: ${printable(stop)}`);
    if (stops.length > 0) return hint("The draft is kept. To write it all the same", "--yes", "--force", "ok");
  }
  const isAsking = mayAsk && !unattended;
  const question = async (text: string): Promise<string> => (isAsking ? ask(text) : "");

  if (pending?.type === "check") {
    printAside(printable(`The model asks to run the check: ${pending.command}`));
    const answer = await question("Run it? [yes, no, always] ");
    if (answer === "") return hint("To run it", "ok");
    const once = isYes(answer) ? "once" : "no";
    return answerCheck(host, view.id, runId, pending.command, /^(a|always|всегда)$/i.test(answer) ? "always" : once);
  }
  if (pending?.type === "choice") {
    listChoices(pending.choices, isAsking);
    const answer = await question("Choose a number, say what to do instead, or press Enter to stop: ");
    const choice = pending.choices[Number(answer) - 1];
    if (choice) return followUp(host, view.id, runId, choice);
    if (/\p{L}/u.test(answer) && !isYes(answer) && !isNo(answer)) return sendMessage(host, view.id, answer);
    if (!draft?.has_failed) return draft && hint("The draft is kept. To see it", "ok");
    hint("The draft is kept. To repair it", "apply: make the check pass");
    printAside(
      printable(`To write it with no check: ${continueCommand({ ...terminal.repeated, check: "" }, "--yes", "ok")}`),
    );
    return null;
  }
  // A plan that only asks for research has nothing to carry out.
  if (offer) return null;
  if (!pending) {
    if (last.ends_draft) return hint("To take that back", "ok");
    return draft && hint("The draft is kept. To see it", "ok");
  }
  if (pending.type === "plan" && pending.is_earlier) return hint("To go on with the plan", "ok");
  if (unansweredRequests(last.run.state).length > 0 && isYes(await question("Allow more rounds? [yes, no] "))) {
    return followUp(host, view.id, runId, "more_rounds");
  }

  const isPlan = pending.type === "plan";
  if (!isPlan && draft) {
    if (draft.has_failed) warn(["This is the very change that failed the check."]);
    if (draft.ticket.check) warn([`After the write, this check runs: ${draft.ticket.check}`]);
    warn(draft.doubts);
  }
  const answer = await question(
    `${isPlan ? "Go on with this plan?" : "Apply this change?"} [yes, no, or what to change] `,
  );
  // Only a no throws a draft away.
  if (answer === "") {
    const force = stopsOf(view, {}).length > 0 ? ["--force"] : [];
    return isPlan ? hint("To go on", "ok") : hint("To write it", "--yes", ...force, "ok");
  }
  if (isYes(answer)) return isPlan || !draft ? approvePlan(host, view.id, runId) : acceptPreview(host, draft.ticket);
  if (!isNo(answer)) return sendMessage(host, view.id, answer);
  return isPlan ? null : discardRun(host, view.id, runId);
}

function warn(warnings: string[]): void {
  for (const warning of warnings) printAside(colors.yellow(printable(warning)));
}

export function isNo(answer: string): boolean {
  return /^(n|no|н|нет)[.!]?$/i.test(answer.trim());
}

function isYes(answer: string): boolean {
  return isConfirmation(answer) || /^д$/i.test(answer);
}

function listChoices(choices: FollowUp[], isAsking: boolean): void {
  const labels = choices.filter((choice) => choice !== "try_again").map((choice) => `"${FOLLOW_UPS[choice]}"`);
  if (isAsking) for (const [index, choice] of choices.entries()) printAside(`${index + 1}. ${FOLLOW_UPS[choice]}`);
  else if (labels.length > 0) printAside(`This session's page in \`papayu serve\` offers ${labels.join(", ")}.`);
}

/** The command that goes on with a session, ready to paste: in the same folder, and under the same check and protocol. */
function continueCommand({ folder, check, protocol, labels }: Repeated, ...words: string[]): string {
  const options = Object.entries({ "-C": folder, "--check": check, "--protocol": protocol }).flatMap(([name, value]) =>
    value === undefined ? [] : [name, String(value)],
  );
  return ["papayu", "run", ...options, ...labels.flatMap((label) => ["--label", label]), "--continue", ...words]
    .map(quoted)
    .join(" ");
}
