import { ChevronRight, ChevronsLeft, Download, FlaskConical, RotateCw, Scale } from "lucide-react";
import type { ReactNode } from "react";
import { askAgainHref, queryHref } from "@/app/components/links";
import { LinkButton } from "@/app/components/ui/button";
import { SaveGoldensButton } from "@/app/goldens/save-golden-button";
import { type ListPlace, listPageHref } from "../components/links";

/** What can be done with all the traces of a query. */
export function ListActions({ query }: { query: string }): ReactNode {
  const exportAs = (format: string, name: string): ReactNode => {
    const href = queryHref("/api/traces/export", query, { format });
    return (
      <LinkButton download href={href} size="sm" variant="ghost" icon={Download} aria-label={`Export as ${name}`}>
        {name}
      </LinkButton>
    );
  };
  return (
    <>
      {exportAs("jsonl", "JSON Lines")}
      {exportAs("csv", "CSV")}
      <LinkButton href={`/compare?${new URLSearchParams({ a: query })}`} size="sm" variant="ghost" icon={Scale}>
        Compare
      </LinkButton>
      <SaveGoldensButton key={query} query={query} />
      <LinkButton href={queryHref("/goldens/replay", query)} size="sm" icon={RotateCw} aria-label="Replay these traces">
        Replay
      </LinkButton>
      <LinkButton href={askAgainHref(query)} size="sm" icon={FlaskConical}>
        Ask again with…
      </LinkButton>
    </>
  );
}

export function Pager({ list, next }: { list: ListPlace; next: string | null }): ReactNode {
  const isNewestFirst = list.sort === "" || list.sort === "time";
  return (
    <nav aria-label="Pages" className="flex h-10 items-center gap-1.5 border-t px-3">
      <p className="mr-auto text-xs text-muted">
        <kbd className="font-mono">j</kbd> and <kbd className="font-mono">k</kbd> move, and Enter opens
      </p>
      {list.after && (
        <LinkButton href={listPageHref({ ...list, after: null })} size="sm" icon={ChevronsLeft}>
          {isNewestFirst ? "Newest" : "First"}
        </LinkButton>
      )}
      {next && (
        <LinkButton href={listPageHref({ ...list, after: next })} size="sm">
          {isNewestFirst ? "Older" : "Next"} <ChevronRight />
        </LinkButton>
      )}
    </nav>
  );
}
