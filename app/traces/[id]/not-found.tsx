import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { LinkButton } from "@/app/components/ui/button";
import { Sentence } from "@/app/components/ui/notices";
import { EmptyPage } from "@/app/components/ui/page-layout";

export default function TraceNotFound(): ReactNode {
  return (
    <EmptyPage
      heading="Trace not found"
      icon={SearchX}
      title="No trace in this workspace has that id"
      actions={<LinkButton href="/traces">Search the traces</LinkButton>}
    >
      <Sentence text="It may have been pruned, belong to another folder, or come from a run with `PAPAYU_TRACE=0`. The start of an id works too, if only one trace starts that way." />
    </EmptyPage>
  );
}
