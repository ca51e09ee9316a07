"use client";

import { Play } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { Button } from "@/app/components/ui/button";
import { Callout } from "@/app/components/ui/callout";
import { plural } from "@/app/components/ui/format";
import { useRequest } from "@/app/components/ui/use-request";
import { RefusalCallout } from "@/app/settings/save-form";
import { beginExperiment, type Quote, type Wanted } from "./actions";
import { experimentHref } from "./links";

interface QuoteCardProps {
  workspaceId: string;
  wanted: Wanted;
  quote: Quote;
  onStarted?: () => void;
}

/** What an experiment will take, with the button that agrees to it. */
export function QuoteCard({ workspaceId, wanted, quote, onStarted }: QuoteCardProps): ReactNode {
  const router = useRouter();
  const request = useRequest<string>();
  const start = async (): ReturnType<typeof beginExperiment> => {
    const begun = await beginExperiment(workspaceId, wanted, quote.runs);
    if (begun.ok && !("resume" in wanted)) router.push(experimentHref(begun.value));
    return begun;
  };
  const button = (
    <Button
      variant="primary"
      icon={Play}
      busy={request.busy || request.result?.ok}
      onClick={() => request.send(start, onStarted)}
    >
      {quote.runs === 0 ? "Finish" : `${quote.onlyJudges ? "Judge" : "Start"} ${plural(quote.runs, "run")}`}
    </Button>
  );
  return (
    <>
      <Callout
        tone={quote.runs > 0 ? "info" : "warning"}
        title={quote.runs > 0 ? quote.variants.join(" · ") : "There is nothing to run"}
        actions={(quote.runs > 0 || "resume" in wanted) && button}
      >
        {quote.sentences.map((sentence) => (
          <p key={sentence} className="whitespace-pre-wrap wrap-anywhere">
            {sentence}
          </p>
        ))}
      </Callout>
      <RefusalCallout result={request.result} />
    </>
  );
}
