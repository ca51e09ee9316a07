import { SlidersHorizontal } from "lucide-react";
import type { ReactNode } from "react";
import { LinkButton } from "@/app/components/ui/button";
import { EmptyState } from "@/app/components/ui/empty-state";
import { Page, PageHeader } from "@/app/components/ui/page-layout";

/** In place of a session's page. The banner above it says which setting is wrong. */
export function BadSettings(): ReactNode {
  return (
    <Page width="narrow">
      <PageHeader title="Sessions" />
      <EmptyState
        icon={SlidersHorizontal}
        title="A setting needs mending first"
        actions={<LinkButton href="/settings">Open Settings</LinkButton>}
      >
        Your sessions are kept, and go on once it is right.
      </EmptyState>
    </Page>
  );
}
