import type { Metadata } from "next";
import type { ReactNode } from "react";
import { firstOf, type SearchParams } from "@/app/components/links";
import { ProblemCallout } from "@/app/components/ui/notices";
import { Page, PageHeader } from "@/app/components/ui/page-layout";
import { currentSettings } from "@/app/server/current";
import { indexedWorkspace } from "@/app/server/indexed-workspace";
import { providerOf } from "@/lib/model/endpoint";
import { listNamedModels } from "@/lib/settings/named-models";
import { listPrompts } from "@/lib/settings/named-prompts";
import { ExperimentForm } from "./experiment-form";

export const metadata: Metadata = { title: "Ask again" };

export default async function RerunPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  return (
    <Page width="narrow">
      <PageHeader
        title="Ask again with…"
        description="Each request runs again in memory, on the files as they were then. Nothing in the workspace changes."
      />
      <FormOrProblem query={firstOf((await searchParams).q) ?? "code:*"} />
    </Page>
  );
}

function FormOrProblem({ query }: { query: string }): ReactNode {
  const workspace = indexedWorkspace();
  const [settings, named, prompts] = [currentSettings(), listNamedModels(), listPrompts()];
  if (!settings.ok) return <ProblemCallout problem={settings} />;
  if (!named.ok) return <ProblemCallout problem={named} />;
  if (!prompts.ok) return <ProblemCallout problem={prompts} />;

  const { llm_model, prompt, protocol_version, protocol_default } = settings.value;
  const provider = providerOf(settings.value);
  const isOwnChoice = provider !== null && llm_model !== null && !named.value.some(({ name }) => name === llm_model);
  const models = [
    ...(isOwnChoice ? [{ value: llm_model, about: `your current model, at ${provider}` }] : []),
    ...named.value.map(({ name, model, url }) => ({ value: name, about: `${model}, at ${new URL(url).host}` })),
  ];
  return (
    <ExperimentForm
      key={`${workspace.id} ${query}`}
      workspaceId={workspace.id}
      query={query}
      models={models}
      provider={provider}
      prompts={prompts.value.map(({ name }) => ({ value: name }))}
      current={{ prompt, protocol: protocol_version ?? protocol_default }}
    />
  );
}
