import { SlidersHorizontal } from "lucide-react";
import type { ReactNode } from "react";
import { LinkButton } from "@/app/components/ui/button";
import { EmptyPage } from "@/app/components/ui/page-layout";

/** In place of a session's page. The banner above it says which setting is wrong. */
export function BadSettings(): ReactNode {
  return (
    <EmptyPage
      heading="Sessions"
      icon={SlidersHorizontal}
      title="A setting needs mending first"
      actions={<LinkButton href="/settings">Open Settings</LinkButton>}
    >
      Your sessions are kept, and go on once it is right.
    </EmptyPage>
  );
}
