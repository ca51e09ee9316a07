import type { Variant } from "../experiments/experiment";
import { planExperiment } from "../experiments/plan-experiment";
import { startExperiment } from "../experiments/run-experiment";
import { type Result, succeed } from "../protocol/result";
import { outcomeOf } from "../run/run-state";
import type { Host } from "../runner/host";
import type { ReplySource } from "../runner/reply-source";
import { stepHistory } from "../runner/undo-run";
import { whenIdle } from "../session/moves/jobs";
import type { Started } from "../session/moves/perform";
import { sendMessage } from "../session/moves/send-message";
import { isBlocked, unattendedMove } from "../session/moves/unattended";
import { researchFor, takeAsContext } from "../session/research/research-moves";
import { loadSession } from "../session/store/load-session";
import type { Session, Step } from "../session/store/session";
import { viewSession } from "../session/view/session-view";
import { DEFAULT_PROMPT } from "../settings/named-prompts";
import { type Script, scriptedSource } from "./script";
import { SCRIPTS } from "./scripts";

/** One makes each example's mistakes again, and the other makes none. */
const VARIANTS: Record<string, (script: Script) => Script> = {
  "careless-script": (script) => script,
  "careful-script": (script) => ({ ...script, mistakes: [] }),
};

/** Runs each example once, and then an experiment on them, so that every page has something to show. */
export async function playExamples(host: Host): Promise<Result<void>> {
  const edits: string[] = [];
  // The latest session is listed first, so the first example is played last.
  for (const script of SCRIPTS.toReversed()) {
    const step = await playScript(host, script);
    if (!step.ok) return step;
    const outcome = step.value.type === "run" ? outcomeOf(step.value.run.state) : "no_changes";
    if (outcome !== "no_changes") edits.unshift(step.value.id);
    // Each change is taken back, so that the user finds the example still to be done.
    const undone = outcome === "applied" ? await stepHistory(host.workspace, "undo", step.value.id) : step;
    if (!undone.ok) return undone;
  }
  return playExperiment(host, edits);
}

/** Goes through an example as a user who says yes to everything would, and gives its last step. */
export async function playScript(host: Host, script: Script): Promise<Result<Step>> {
  let started = sendMessage(host, null, script.request);
  while (started.ok) {
    const { session_id } = started.value;
    await whenIdle(session_id);
    const session = loadSession(host, session_id);
    if (!session.ok) return session;
    const step = session.value.steps.at(-1);
    if (!step) throw new Error("A session that has started has a step.");
    const next = sayYes(host, session.value, step);
    if (!next) return succeed(step);
    started = next;
  }
  return started;
}

function sayYes(host: Host, session: Session, step: Step): Started | null {
  if (step.type === "research") return step.status === "answered" ? takeAsContext(host, session.id, step.id) : null;
  const view = viewSession(host, session);
  if (view.research_offer) return researchFor(host, session.id, step.id, view.research_offer.query);
  return isBlocked(session) ? null : unattendedMove(host, view, { tries: { at: 1, of: 1 } });
}

async function playExperiment(host: Host, traceIds: string[]): Promise<Result<void>> {
  const variants = Object.keys(VARIANTS).map(
    (name): Variant => ({ name, replier: { type: "script" }, prompt: DEFAULT_PROMPT, protocol: 3 }),
  );
  const terms = { cwd: host.workspace.root, query: null, goldens: null, repeat: 1, judge: null };
  const plan = await planExperiment(host, { name: "scripted-example", traceIds, variants, ...terms });
  const started = plan.ok
    ? startExperiment(host, plan.value, { sources: Object.values(VARIANTS).map(sourceOf) })
    : plan;
  return started.ok ? started.value.ended : started;
}

function sourceOf(adapt: (script: Script) => Script): ReplySource {
  const sources = SCRIPTS.map((script) => scriptedSource(adapt(script)));
  return {
    credits: { model: "scripted", provider: null, scripted: true },
    reply: async (asking) =>
      sources.find(({ request }) => request === asking.state.start.goal)?.reply?.(asking) ?? { type: "discard" },
  };
}
