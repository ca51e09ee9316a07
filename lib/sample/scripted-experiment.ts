import type { Variant } from "../experiments/experiment";
import { planExperiment } from "../experiments/plan-experiment";
import { startExperiment } from "../experiments/run-experiment";
import type { Result } from "../protocol/result";
import type { Host } from "../runner/host";
import type { ReplySource } from "../runner/reply-source";
import { DEFAULT_PROMPT } from "../settings/named-prompts";
import { type Script, scriptedSource } from "./script";
import { SCRIPTS } from "./scripts";

/** One makes each example's mistakes again, and the other makes none. */
const VARIANTS: Record<string, (script: Script) => Script> = {
  "careless-script": (script) => script,
  "careful-script": (script) => ({ ...script, mistakes: [] }),
};

/** Asks the examples' runs again of two scripts, so that the Experiments page has something to show. */
export async function playExperiment(host: Host, traceIds: string[]): Promise<Result<void>> {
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
