import { isConfirmation } from "../../run/read-message";
import type { Host } from "../../runner/host";
import { acceptPreview, discardRun } from "../../session/moves/decide";
import { FOLLOW_UPS, type FollowUp, followUp } from "../../session/moves/follow-up";
import type { Started } from "../../session/moves/perform";
import { approvePlan, sendMessage } from "../../session/moves/send-message";
import { takeAsContext } from "../../session/research/research-moves";
import type { Pending, SessionView } from "../../session/view/session-view";
import { colors, printAside, printable, quoted } from "../command-context";
import { ask } from "./ask";

/** The options of `papayu run` that hold for one command only. */
interface Repeated {
  labels: string[];
  /** The workspace, where it is not the current folder. */
  folder?: string;
  check?: string;
  protocol?: number;
}

interface Terminal {
  /** `--yes`: the plan and the preview are accepted. It never overrules a suspicion or a check. */
  yes: boolean;
  mayAsk: boolean;
  repeated: Repeated;
}

const REFUSALS = /^(n|no|н|нет)[.!]?$/i;

/** The user's next move after `last`, the step that was just shown; or null where the command ends. */
export async function nextMove(
  host: Host,
  view: SessionView,
  last: SessionView["steps"][number],
  terminal: Terminal,
): Promise<Started | null> {
  const { pending, research_offer: offer, latest_run_id: runId } = view;
  const hint = (lead: string, ...words: string[]): null => {
    printAside(printable(`${lead}: ${continueCommand(terminal.repeated, ...words)}`));
    return null;
  };
  if (last.type === "research") {
    const isHeld = last.answer && last.use === "unused" && takeAsContext(host, view.id, last.id).ok;
    return isHeld ? hint("The answer goes into your next request", "MESSAGE") : null;
  }
  if (offer && !offer.blocker) hint("To look it up", `online: ${offer.query}`);
  if (!pending || !runId || pending.type === "paste") return null;
  if (pending.type === "choice") return choose(host, view.id, runId, pending.choices, terminal);
  // A plan that only asks for research has nothing to carry out.
  if (offer) return null;
  // After a question or a cancel, even --yes must not start the plan that came before.
  if (pending.type === "plan" && pending.is_earlier) return hint("To go on with the plan", "ok");
  if (last.unanswered.length > 0 && terminal.mayAsk && !terminal.yes) {
    const isAllowed = isYes(await ask("Allow more rounds? [yes, no] "));
    if (isAllowed) return followUp(host, view.id, runId, "more_rounds");
  }

  for (const warning of warningsOf(pending)) printAside(colors.yellow(printable(warning)));
  const agree = (): Started =>
    pending.type === "plan" ? approvePlan(host, view.id, runId) : acceptPreview(host, pending.ticket);
  if (terminal.yes) return agree();

  const question = pending.type === "plan" ? "Go on with this plan?" : "Apply this change?";
  const answer = terminal.mayAsk ? await ask(`${question} [yes, no, or what to change] `) : "";
  // Only a no throws a preview away.
  if (answer === "") return pending.type === "plan" ? hint("To go on", "ok") : hint("To write it", "--yes", "ok");
  if (isYes(answer)) return agree();
  if (!REFUSALS.test(answer)) return sendMessage(host, view.id, answer);
  return pending.type === "preview" ? discardRun(host, view.id, runId) : null;
}

function isYes(answer: string): boolean {
  return isConfirmation(answer) || /^д$/i.test(answer);
}

function warningsOf(pending: Extract<Pending, { type: "plan" | "preview" }>): string[] {
  if (pending.type === "plan") return pending.changed_files.map((path) => `${path} has changed since the plan.`);
  const { ticket, files_defining_check } = pending;
  return [
    ...(ticket.check ? [`After the write, this check runs: ${ticket.check}`] : []),
    ...files_defining_check.map((path) => `This change touches ${path}, which defines what the check runs.`),
  ];
}

async function choose(
  host: Host,
  sessionId: string,
  runId: string,
  choices: FollowUp[],
  { yes, mayAsk }: Terminal,
): Promise<Started | null> {
  if (yes || !mayAsk) {
    const labels = choices.filter((choice) => choice !== "try_again").map((choice) => `"${FOLLOW_UPS[choice]}"`);
    if (labels.length > 0) printAside(`This session's page in \`papayu serve\` offers ${labels.join(", ")}.`);
    return null;
  }
  for (const [index, choice] of choices.entries()) printAside(`${index + 1}. ${FOLLOW_UPS[choice]}`);
  const choice = choices[Number(await ask("Choose a number, or press Enter to stop: ")) - 1];
  return choice ? followUp(host, sessionId, runId, choice) : null;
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
