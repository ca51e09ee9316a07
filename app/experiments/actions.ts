"use server";

import { revalidatePath } from "next/cache";
import * as z from "zod";
import { currentSettings, shownWorkspace } from "@/app/server/current";
import { waitForIndex } from "@/app/server/indexed-workspace";
import { cancelExperiment, runningExperiments } from "@/lib/experiments/experiment-store";
import { describePlan, MAX_REPEAT, type Plan, planExperiment, planResuming } from "@/lib/experiments/plan-experiment";
import { removeExperiment, startExperiment } from "@/lib/experiments/run-experiment";
import { variantsOf } from "@/lib/experiments/variants";
import { GOLDENS_FOLDER } from "@/lib/goldens/golden-format";
import { type Result, refuse, succeed } from "@/lib/protocol/result";
import { parseQuery } from "@/lib/query/parse-query";
import type { Host } from "@/lib/runner/host";
import { matchingTraceIds } from "@/lib/trace-index/query/search-traces";

const formSchema = z.object({
  query: z.string().nullable(),
  goldens: z.boolean(),
  models: z.array(z.string()),
  agent: z.string(),
  prompts: z.array(z.string()),
  protocols: z.array(z.literal([1, 2, 3])),
  repeat: z.int().min(1).max(MAX_REPEAT),
  judge: z.string(),
  name: z.string(),
});

/** A new experiment as its form has it, or one to go on with, and perhaps to judge again. */
export type Wanted = z.infer<typeof formSchema> | { resume: string; judge?: string };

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
  const [workspace, settings] = [shownWorkspace(workspaceId), currentSettings()];
  if (!workspace.ok) return workspace;
  if (!settings.ok) return settings;
  const host = { workspace: workspace.value, settings: settings.value };
  const plan = await ("resume" in wanted
    ? planResuming(host, wanted.resume, wanted.judge?.trim())
    : planForm(host, wanted));
  return plan.ok ? succeed({ host, plan: plan.value }) : plan;
}

async function planForm(host: Host, typed: unknown): Promise<Result<Plan>> {
  const form = formSchema.safeParse(typed).data;
  if (!form) return refuse("ERR_BAD_INPUT", `Repeats must be a whole number from 1 to ${MAX_REPEAT}.`);
  const agents = form.agent.trim() === "" ? [] : [form.agent.trim()];
  const variants = variantsOf(host, { ...form, agents });
  if (!variants.ok) return variants;

  const indexed = await waitForIndex(host.workspace);
  if (!indexed.ok) return indexed;
  const filter = form.query === null ? null : parseQuery(form.query);
  const ids = filter?.ok ? await matchingTraceIds(host.workspace, filter.value) : (filter ?? succeed([]));
  if (!ids.ok) return ids;
  return planExperiment(host, {
    name: form.name.trim() || null,
    cwd: host.workspace.root,
    query: form.query,
    traceIds: ids.value,
    goldens: form.goldens ? GOLDENS_FOLDER : null,
    variants: variants.value,
    repeat: form.repeat,
    judge: form.judge.trim() || null,
  });
}
