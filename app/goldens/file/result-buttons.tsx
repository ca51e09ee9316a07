"use client";

import { Check, Play } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useTransition } from "react";
import { Button } from "@/app/components/ui/button";
import { useRequest } from "@/app/components/ui/use-request";
import { acceptNewResult, type GoldenRef } from "../actions";

/** Drawing the page runs its golden, so this only draws it again. */
export function RunButton(): ReactNode {
  const router = useRouter();
  const [busy, startTransition] = useTransition();
  return (
    <Button icon={Play} busy={busy} onClick={() => startTransition(router.refresh)}>
      Run
    </Button>
  );
}

export function AcceptButton({ golden }: { golden: GoldenRef }): ReactNode {
  const router = useRouter();
  const { busy, result, send } = useRequest<void>();
  return (
    <>
      {result?.ok === false && <span className="max-w-80 text-xs text-danger">{result.message}</span>}
      <Button
        icon={Check}
        busy={busy}
        title="Rewrites the golden to expect today's result, and drops the inputs that the run no longer takes"
        onClick={() => send(() => acceptNewResult(golden), router.refresh)}
      >
        Accept the new result
      </Button>
    </>
  );
}
