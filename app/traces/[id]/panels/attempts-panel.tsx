"use client";

import { parseAsIndex, parseAsString, useQueryStates } from "nuqs";
import { Tabs as RadixTabs } from "radix-ui";
import type { ReactNode } from "react";
import { Panel } from "@/app/components/ui/panel";
import { Tabs } from "@/app/components/ui/tabs";
import { AttemptCard } from "../attempt-card";
import { ComparisonTab } from "../tabs/comparison-tab";
import { TextTab } from "../tabs/text-tab";
import { VerdictTab } from "../tabs/verdict-tab";
import type { TraceModel } from "../trace-model";

/** What is being looked at lies in the address, so that a link or a reload shows the same. */
const PLACE_IN_URL = { attempt: parseAsIndex, failure: parseAsIndex, tab: parseAsString };

/** The attempts side by side, and below them the chosen one. */
export function AttemptsPanel({ model }: { model: TraceModel }): ReactNode {
  const { trace, opening } = model;
  const [place, setPlace] = useQueryStates(PLACE_IN_URL);
  const index = place.attempt !== null && trace.attempts[place.attempt] ? place.attempt : opening.attempt;
  const failure = place.failure ?? (index === opening.attempt ? opening.failure : 0);

  const verdict = (
    <VerdictTab
      model={model}
      index={index}
      failureIndex={failure}
      onChoose={(chosen) => setPlace({ attempt: index, failure: chosen })}
    />
  );
  // An agent's call is one attempt, and its log holds no prompt.
  if (trace.agent)
    return (
      <Panel flush aria-label="Attempts">
        {verdict}
      </Panel>
    );
  const tabs = [{ value: "verdict", label: "Verdict", content: verdict }];
  if (!model.foreign && model.keepsText) {
    tabs.push(
      { value: "prompt", label: "Prompt", content: <TextTab trace={trace} index={index} part="prompt" /> },
      { value: "reply", label: "Raw reply", content: <TextTab trace={trace} index={index} part="reply" /> },
    );
    const comparison = <ComparisonTab model={model} index={index} />;
    if (index > 0) tabs.push({ value: "diff", label: "Against the attempt before", content: comparison });
  }

  return (
    <Panel flush aria-label="Attempts">
      <RadixTabs.Root
        value={String(index)}
        onValueChange={(value) => setPlace({ attempt: Number(value), failure: null })}
      >
        <RadixTabs.List aria-label="Attempts, in order" className="-mr-px flex flex-wrap bg-subtle/60">
          {trace.attempts.map((_, each) => (
            <AttemptCard key={each} trace={trace} index={each} />
          ))}
        </RadixTabs.List>
        <RadixTabs.Content key={index} value={String(index)} tabIndex={-1} className="outline-none">
          {tabs.length === 1 ? (
            verdict
          ) : (
            <Tabs
              label={`Attempt ${index + 1}`}
              tabs={tabs}
              value={tabs.find(({ value }) => value === place.tab)?.value ?? "verdict"}
              onValueChange={(tab) => setPlace({ tab: tab === "verdict" ? null : tab })}
              className="*:[[role=tablist]]:px-0.5 *:[[role=tabpanel]]:pt-0 *:[[role=tabpanel]]:-outline-offset-2"
            />
          )}
        </RadixTabs.Content>
      </RadixTabs.Root>
    </Panel>
  );
}
