import { History } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Button, LinkButton } from "@/app/components/ui/button";
import { Input } from "@/app/components/ui/form";
import { Page, PageHeader } from "@/app/components/ui/page-layout";
import { ReplayResults } from "./replay-results";

export const metadata: Metadata = { title: "Replay" };

interface ReplayPageProps {
  searchParams: Promise<{ q?: string | string[] }>;
}

export default async function ReplayPage({ searchParams }: ReplayPageProps): Promise<ReactNode> {
  const query = [(await searchParams).q ?? []].flat().join(" ");
  return (
    <Page>
      <PageHeader
        title="Replay traces"
        description="Stored runs go through today's engine, in memory. No model is asked, and nothing is written."
        actions={<LinkButton href={`/traces?${new URLSearchParams({ q: query })}`}>Open in Traces</LinkButton>}
      />
      <form className="flex gap-2">
        <Input
          key={query}
          name="q"
          type="search"
          aria-label="Query"
          placeholder="All traces, or a query such as ERR_EDIT_ since:7d"
          className="flex-1 font-mono text-xs"
          spellCheck={false}
          defaultValue={query}
        />
        <Button type="submit" variant="primary" icon={History}>
          Replay
        </Button>
      </form>
      <ReplayResults key={query} query={query} />
    </Page>
  );
}
