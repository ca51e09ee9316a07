import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { LinkButton } from "./components/ui/button";
import { EmptyPage } from "./components/ui/page-layout";

export default function NotFound(): ReactNode {
  const actions = (
    <>
      <LinkButton href="/">Go to sessions</LinkButton>
      <LinkButton href="/traces">Search the traces</LinkButton>
    </>
  );
  return (
    <EmptyPage heading="Not found" icon={SearchX} title="Nothing is at this address" actions={actions}>
      The session or trace may have been pruned, or it may belong to another workspace.
    </EmptyPage>
  );
}
