import { createInterface } from "node:readline/promises";
import { isConfirmation } from "../../run/read-message";
import { acceptPreview, discardRun } from "../../session/decide";
import { FOLLOW_UPS, type FollowUp, followUp } from "../../session/follow-up";
import type { Host } from "../../session/host";
import type { Started } from "../../session/perform";
import { takeAsContext } from "../../session/research/research-moves";
import { approvePlan, sendMessage } from "../../session/send-message";
import type { Pending, SessionView } from "../../session/session-view";
import { colors, printAside, printable } from "../command-context";

interface Consent {
  /** `--yes`: the plan and the preview are accepted. It never overrules a suspicion or a check. */
  yes: boolean;
  mayAsk: boolean;
}

const REFUSALS = /^(n|no|н|нет)$/i;

/** The user's next move in a terminal session, or null where it ends. */
export async function nextMove(host: Host, view: SessionView, consent: Consent): Promise<Started | null> {
  const { pending, latest_run_id: runId } = view;
  const last = view.steps.at(-1);
  if (last?.type === "research") {
    if (last.answer && last.use === "unused" && takeAsContext(host, view.id, last.id).ok) {
      printAside("The answer goes into your next request: papayu run --continue MESSAGE");
    }
    return null;
  }
  if (view.research_offer) {
    printAside(printable(`To look it up: papayu run --continue "online: ${view.research_offer.query}"`));
    return null;
  }
  if (!pending || !runId || pending.type === "paste") return null;
  if (pending.type === "choice")
    return consent.mayAsk && !consent.yes ? choose(host, view.id, runId, pending.choices) : null;

  for (const warning of warningsOf(pending)) printAside(colors.yellow(printable(warning)));
  const agree = (): Started =>
    pending.type === "plan" ? approvePlan(host, view.id, runId) : acceptPreview(host, pending.ticket);
  if (consent.yes) {
    // The workspace stayed locked, and nobody is there to say when to try again.
    const wasBusy = last?.attempts.at(-1)?.failures[0]?.code === "ERR_BUSY";
    return wasBusy ? discardRun(host, view.id, runId) : agree();
  }
  if (!consent.mayAsk) {
    printAside(
      pending.type === "plan" ? "To go on: papayu run --continue ok" : "To write it: papayu run --continue --yes ok",
    );
    return null;
  }

  const question = pending.type === "plan" ? "Go on with this plan?" : "Apply this change?";
  const answer = await ask(`${question} [yes, no, or what to change] `);
  if (isConfirmation(answer) || /^[yд]$/i.test(answer)) return agree();
  if (answer !== "" && !REFUSALS.test(answer)) return sendMessage(host, view.id, answer);
  return pending.type === "preview" ? discardRun(host, view.id, runId) : null;
}

function warningsOf(pending: Extract<Pending, { type: "plan" | "preview" }>): string[] {
  if (pending.type === "plan") return pending.changed_files.map((path) => `${path} has changed since the plan.`);
  const { ticket, files_defining_check } = pending;
  return [
    ...(ticket.check ? [`After the write, this check runs: ${ticket.check}`] : []),
    ...files_defining_check.map((path) => `This change touches ${path}, which defines what the check runs.`),
  ];
}

async function choose(host: Host, sessionId: string, runId: string, choices: FollowUp[]): Promise<Started | null> {
  for (const [index, choice] of choices.entries()) printAside(`${index + 1}. ${FOLLOW_UPS[choice]}`);
  const choice = choices[Number(await ask("Choose a number, or press Enter to stop: ")) - 1];
  return choice ? followUp(host, sessionId, runId, choice) : null;
}

/** Ctrl+C and the end of input count as no answer. */
async function ask(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => terminal.once("close", () => resolve("")));
  const answer = await Promise.race([terminal.question(colors.bold(question)).catch(() => ""), closed]);
  terminal.close();
  return answer.trim();
}
