"use server";

import { revalidatePath } from "next/cache";
import * as z from "zod";
import { currentHost, shownWorkspace } from "@/app/server/current";
import { waitForIndex } from "@/app/server/indexed-workspace";
import { cancelExperiment, removeExperiment, runningExperiments } from "@/lib/experiments/experiment-store";
import { describePlan, MAX_REPEAT, type Plan, planExperiment, planResuming } from "@/lib/experiments/plan-experiment";
import { startExperiment } from "@/lib/experiments/run-experiment";
import { variantsOf } from "@/lib/experiments/variants";
import { GOLDENS_FOLDER } from "@/lib/goldens/golden-format";
import { type Result, refuse, succeed } from "@/lib/protocol/result";
import { parseQuery } from "@/lib/query/parse-query";
import type { Host } from "@/lib/runner/host";
import { matchingTraceIds } from "@/lib/trace-index/query/search-traces";

const optionalText = z.string().transform((text) => text.trim() || null);
const formSchema = z.object({
  query: z.string().trim().nullable(),
  goldens: z.boolean().transform((all) => (all ? GOLDENS_FOLDER : null)),
  models: z.array(z.string()),
  agent: optionalText,
  prompts: z.array(z.string()),
  protocols: z.array(z.literal([1, 2, 3])),
  repeat: z.coerce.number<string>().int().min(1).max(MAX_REPEAT),
  judge: optionalText,
  name: optionalText,
});

/** A new experiment as its form has it, or one to go on with, and perhaps to judge again. */
export type Wanted = z.input<typeof formSchema> | { resume: string; judge?: string };

/** What the user agrees to. */
export interface Quote {
  workspaceId: string;
  wanted: Wanted;
  sentences: string[];
  variants: string[];
  runs: number;
  onlyJudges: boolean;
}

export async function quoteExperiment(workspaceId: string, wanted: Wanted): Promise<Result<Quote>> {
  const planned = await planFor(workspaceId, wanted);
  if (!planned.ok) return planned;
  const { plan } = planned.value;
  const variants = plan.experiment.variants.map(({ name }) => name);
  const { runs, to_judge } = plan.estimate;
  return succeed({ workspaceId, wanted, sentences: describePlan(plan), variants, runs, onlyJudges: runs === to_judge });
}

/** Starts the runs in the background, if they are as many as were quoted, and gives the experiment's name. */
export async function beginExperiment({ workspaceId, wanted, runs }: Quote): Promise<Result<string>> {
  const planned = await planFor(workspaceId, wanted);
  if (!planned.ok) return planned;
  const { host, plan } = planned.value;
  const now = plan.estimate.runs;
  if (now !== runs)
    return refuse("ERR_BAD_INPUT", `It would now take ${now} runs, so nothing was sent. Estimate it again.`);
  const started = startExperiment(host, plan);
  if (!started.ok) return started;
  // The page shows it as stopped, and offers to go on.
  started.value.ended.then((ended) => ended.ok || console.error(ended.message));
  revalidatePath("/experiments", "layout");
  return succeed(plan.experiment.name);
}

export async function stopExperiment(workspaceId: string, name: string): Promise<Result<void>> {
  const own = [...runningExperiments].find(({ workspace }) => workspace.id === workspaceId);
  const workspace = own ? succeed(own.workspace) : shownWorkspace(workspaceId);
  return workspace.ok ? succeed(cancelExperiment(workspace.value, name)) : workspace;
}

export async function deleteExperiment(workspaceId: string, name: string): Promise<Result<void>> {
  const workspace = shownWorkspace(workspaceId);
  return workspace.ok ? removeExperiment(workspace.value, name) : workspace;
}

async function planFor(workspaceId: string, wanted: Wanted): Promise<Result<{ host: Host; plan: Plan }>> {
  const [workspace, host] = [shownWorkspace(workspaceId), currentHost()];
  if (!workspace.ok) return workspace;
  if (!host.ok) return host;
  const plan = await planWanted(host.value, wanted);
  return plan.ok ? succeed({ host: host.value, plan: plan.value }) : plan;
}

async function planWanted(host: Host, wanted: Wanted): Promise<Result<Plan>> {
  if ("resume" in wanted) return planResuming(host, wanted.resume, wanted.judge?.trim());
  const form = formSchema.safeParse(wanted).data;
  if (!form) return refuse("ERR_BAD_INPUT", `Repeats must be a whole number from 1 to ${MAX_REPEAT}.`);
  const { models, agent, prompts, protocols, ...terms } = form;
  const variants = variantsOf(host, { models, agents: agent ? [agent] : [], prompts, protocols });
  if (!variants.ok) return variants;

  const indexed = await waitForIndex(host.workspace);
  if (!indexed.ok) return indexed;
  const filter = form.query === null ? null : parseQuery(form.query);
  const ids = filter?.ok ? await matchingTraceIds(host.workspace, filter.value) : (filter ?? succeed([]));
  if (!ids.ok) return ids;
  return planExperiment(host, { ...terms, cwd: host.workspace.root, traceIds: ids.value, variants: variants.value });
}
