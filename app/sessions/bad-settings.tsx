import { SlidersHorizontal } from "lucide-react";
import type { ReactNode } from "react";
import { EmptyPage } from "@/app/components/ui/page-layout";

/** In place of a session's page. The banner above it says which setting is wrong, and leads to it. */
export function BadSettings(): ReactNode {
  return (
    <EmptyPage heading="Sessions" icon={SlidersHorizontal} title="A setting needs mending first">
      Your sessions are kept, and go on once it is right.
    </EmptyPage>
  );
}
