"use client";

import { FolderOpen } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/app/components/ui/button";
import { ProblemCallout } from "@/app/components/ui/callout";
import { useRequest } from "@/app/components/ui/use-request";
import { openFolder } from "@/app/settings/actions";

export function OpenProjectButton({ folder }: { folder: string }): ReactNode {
  const { busy, result, send } = useRequest<void>();
  return (
    <>
      <Button icon={FolderOpen} variant="primary" busy={busy} onClick={() => send(() => openFolder(folder))}>
        Open the project
      </Button>
      {result?.ok === false && <ProblemCallout problem={result} />}
    </>
  );
}
