"use client";

import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./components/ui/button";
import { EmptyPage } from "./components/ui/page-layout";

export default function ErrorPage({ error }: { error: Error & { digest?: string } }): ReactNode {
  return (
    <EmptyPage
      heading="Something went wrong"
      icon={TriangleAlert}
      title="This page could not be shown"
      actions={<Button onClick={() => location.reload()}>Reload</Button>}
    >
      {error.digest
        ? `The terminal that runs the server has the details, marked ${error.digest}.`
        : `Check that the server is still running, then reload. The browser says: ${error.message}`}
    </EmptyPage>
  );
}
