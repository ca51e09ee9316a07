import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { LinkButton } from "./components/ui/button";
import { EmptyState } from "./components/ui/empty-state";
import { Page, PageHeader } from "./components/ui/page-layout";

export default function NotFound(): ReactNode {
  const actions = (
    <>
      <LinkButton href="/">Go to sessions</LinkButton>
      <LinkButton href="/traces">Search the traces</LinkButton>
    </>
  );
  return (
    <Page width="narrow">
      <PageHeader title="Not found" />
      <EmptyState icon={SearchX} title="Nothing is at this address" actions={actions}>
        The session or trace may have been pruned, or it may belong to another workspace.
      </EmptyState>
    </Page>
  );
}
