import { MessagesSquare, SearchX } from "lucide-react";
import Form from "next/form";
import Link from "next/link";
import type { ReactNode } from "react";
import { Badge, OutcomeBadge } from "@/app/components/ui/badge";
import { LinkButton } from "@/app/components/ui/button";
import { EmptyState } from "@/app/components/ui/empty-state";
import { Input } from "@/app/components/ui/form";
import { formatCount } from "@/app/components/ui/format";
import { Panel } from "@/app/components/ui/panel";
import { RelativeTime } from "@/app/components/ui/relative-time";
import type { Host } from "@/lib/runner/host";
import { listSessions, type SessionRow } from "@/lib/session/store/list-sessions";
import { ScriptedBadge } from "../scripted-badge";

const PAGE_SIZE = 25;

/** `pages` is how many pages of sessions to show at once. */
export function PastSessions({ host, query, pages }: { host: Host; query: string; pages: number }): ReactNode {
  const { rows, total } = listSessions(host, query, pages * PAGE_SIZE);
  if (total === 0 && query === "") {
    return (
      <Panel>
        <EmptyState icon={MessagesSquare} title="No sessions in this folder yet">
          Say above what should change, and name the files. You get a plan, then a diff, and nothing is written until
          you press Apply.
        </EmptyState>
      </Panel>
    );
  }
  const search = (
    <Form action="/" scroll={false} prefetch={false}>
      <Input
        type="search"
        name="q"
        aria-label="Search sessions"
        placeholder="Search sessions"
        defaultValue={query}
        className="h-7! w-52"
      />
    </Form>
  );
  return (
    <Panel title="Past sessions" description={formatCount(total)} actions={search} flush>
      {total === 0 && (
        <EmptyState
          icon={SearchX}
          title="No session has those words in its title"
          actions={<LinkButton href="/">Show all</LinkButton>}
        />
      )}
      <ul className="divide-y">
        {rows.map(({ id, title, updated_at, status, scripted }) => (
          <li key={id}>
            <Link
              href={`/sessions/${id}`}
              prefetch={false}
              className="flex h-9 items-center gap-2 px-3 -outline-offset-2 hover:bg-subtle/60"
            >
              <span dir="auto" className="mr-auto truncate">
                {title}
              </span>
              {scripted && <ScriptedBadge />}
              <span className="flex w-24 shrink-0">
                <Status status={status} />
              </span>
              <span className="w-18 shrink-0 text-right text-xs text-muted">
                <RelativeTime at={updated_at} />
              </span>
            </Link>
          </li>
        ))}
      </ul>
      {rows.length < total && (
        <div className="border-t p-2 text-center">
          <LinkButton size="sm" scroll={false} href={{ pathname: "/", query: { q: query, pages: pages + 1 } }}>
            Show more
          </LinkButton>
        </div>
      )}
    </Panel>
  );
}

function Status({ status }: Pick<SessionRow, "status">): ReactNode {
  if (status === "needs_reply") return <Badge tone="accent">needs a reply</Badge>;
  if (status === "undone" || status === "researched" || status === "answered") return <Badge>{status}</Badge>;
  return <OutcomeBadge outcome={status} />;
}
