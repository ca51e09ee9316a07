import { BookmarkPlus, History } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { KeepFresh } from "@/app/components/inspector/keep-fresh";
import { LinkButton } from "@/app/components/ui/button";
import { Sentence } from "@/app/components/ui/notices";
import { EmptyState, Page, PageHeader, Panel } from "@/app/components/ui/page-layout";
import { currentWorkspace } from "@/app/server/current";
import { pageVersion } from "@/app/server/page-version";
import { listGoldens } from "@/lib/goldens/catalogue";
import { GoldenList } from "./golden-list";

export const metadata: Metadata = { title: "Goldens" };

export default function GoldensPage(): ReactNode {
  const workspace = currentWorkspace();
  const version = pageVersion(workspace);
  const goldens = listGoldens(workspace);
  return (
    <Page>
      <KeepFresh {...version} />
      <PageHeader
        title="Goldens"
        description={
          <Sentence text="Regression tests made from real runs, in `docs/golden_traces`. In CI, run `papayu golden test`." />
        }
        actions={
          <LinkButton href="/goldens/replay" icon={History}>
            Replay all traces
          </LinkButton>
        }
      />
      {goldens.length > 0 ? (
        <GoldenList listed={goldens} workspaceId={workspace.id} />
      ) : (
        <Panel>
          <EmptyState
            icon={BookmarkPlus}
            title="No goldens yet"
            actions={
              <LinkButton href="/traces" variant="primary">
                Choose a trace
              </LinkButton>
            }
          >
            Press “Save as golden” on any trace. It becomes one file that replays the run, with no model and no network.
          </EmptyState>
        </Panel>
      )}
    </Page>
  );
}
