import { MessagesSquare, SearchX } from "lucide-react";
import Form from "next/form";
import type { ReactNode } from "react";
import * as z from "zod";
import { LiveIndex } from "@/app/components/inspector/keep-fresh";
import { storyHref } from "@/app/components/links";
import { Badge, OutcomeBadge, ScriptedBadge } from "@/app/components/ui/badge";
import { Link, LinkButton } from "@/app/components/ui/button";
import { Input } from "@/app/components/ui/form";
import { formatCount, plural } from "@/app/components/ui/format";
import { ProblemCallout } from "@/app/components/ui/notices";
import { EmptyState, Panel } from "@/app/components/ui/page-layout";
import { RelativeTime } from "@/app/components/ui/relative-time";
import { indexedWorkspace } from "@/app/server/indexed-workspace";
import { parseQuery } from "@/lib/query/parse-query";
import { listSessions, SESSION_ORDERS, type SessionOrder } from "@/lib/reports/sessions";
import type { Host } from "@/lib/runner/host";
import { type SessionRow, sessionRows } from "@/lib/session/store/list-sessions";
import { listSessionRecords } from "@/lib/session/store/session-store";
import { describeTrouble, type SessionSummary } from "@/lib/story/tell-story";
import { indexStatus } from "@/lib/trace-index/query/index-status";

const PAGE_SIZE = 25;
const ORDERS: Record<SessionOrder, string> = { recent: "Latest", trouble: "Most troubled" };

/** `pages` is how many pages of sessions to show at once. */
const listing = z.object({
  q: z.string().trim().catch(""),
  sort: z.enum(SESSION_ORDERS).catch("recent"),
  pages: z.coerce.number().int().min(1).catch(1),
});

/** Our own sessions and every agent's, as the address has `asked` for them. */
export async function PastSessions({ host, asked }: { host: Host; asked: unknown }): Promise<ReactNode> {
  const { q: query, sort: order, pages } = listing.parse(asked);
  const workspace = indexedWorkspace();
  const status = await indexStatus(workspace);
  const own = listSessionRecords(workspace);
  const filter = parseQuery(query);
  const found = filter.ok
    ? await listSessions(workspace, filter.value, { order, limit: pages * PAGE_SIZE, own })
    : filter;
  const { total, sessions } = found.ok ? found.value : { total: 0, sessions: [] };
  const live = status.ok && <LiveIndex status={status.value} />;
  if (found.ok && total === 0 && query === "") {
    return (
      <Panel>
        <EmptyState
          icon={MessagesSquare}
          title="No sessions in this folder yet"
          actions={<LinkButton href="/traces">Import an agent's sessions</LinkButton>}
        >
          Say above what should change, and name the files. You get a plan, then a diff, and nothing is written until
          you press Apply.
        </EmptyState>
        {live}
      </Panel>
    );
  }

  const listed = new Set(sessions.map(({ id }) => id));
  const ownListed = own.filter(({ id }) => listed.has(id));
  const ownRows = new Map(sessionRows(host, ownListed).map((row) => [row.id, row]));
  const hrefOf = (sort: string, more = {}): string =>
    `/?${new URLSearchParams({ ...(query && { q: query }), sort, ...more })}`;
  const controls = (
    <>
      {Object.entries(ORDERS).map(([sort, label]) => (
        <LinkButton
          key={sort}
          size="sm"
          scroll={false}
          href={hrefOf(sort)}
          variant={sort === order ? "secondary" : "ghost"}
          aria-current={sort === order}
        >
          {label}
        </LinkButton>
      ))}
      <Form action="/" scroll={false} prefetch={false}>
        <input type="hidden" name="sort" value={order} />
        <Input
          key={query}
          type="search"
          name="q"
          aria-label="Search sessions"
          placeholder="Words, or source:codex"
          defaultValue={query}
          className="h-7! w-52"
        />
      </Form>
    </>
  );
  return (
    <>
      <Panel title="Past sessions" aria-label="Past sessions" description={formatCount(total)} actions={controls} flush>
        {!found.ok && <ProblemCallout problem={found} className="m-3" />}
        {found.ok && total === 0 && (
          <EmptyState icon={SearchX} title="No session matches" actions={<LinkButton href="/">Show all</LinkButton>} />
        )}
        <ul className="divide-y">
          {sessions.map((session) => (
            <Row key={session.id} session={session} own={ownRows.get(session.id)} />
          ))}
        </ul>
        {sessions.length < total && (
          <div className="border-t p-2 text-center">
            <LinkButton size="sm" scroll={false} href={hrefOf(order, { pages: pages + 1 })}>
              Show more
            </LinkButton>
          </div>
        )}
      </Panel>
      {live}
    </>
  );
}

function Row({ session, own }: { session: SessionSummary; own: SessionRow | undefined }): ReactNode {
  const { id, source, request, files, edits, left_broken, last_check, updated_at } = session;
  const trouble = describeTrouble(session).join(" · ");
  const names = [...new Set([...left_broken, ...files])].map((path) => path.slice(path.lastIndexOf("/") + 1));
  return (
    <li>
      <Link
        href={own ? `/sessions/${id}` : storyHref(id)}
        className="flex min-h-9 items-center gap-2 px-3 py-1.5 -outline-offset-2 hover:bg-subtle/60"
      >
        <span className="mr-auto min-w-0">
          <span dir="auto" className="block truncate text-left">
            {request || <span className="text-muted">No request was recorded</span>}
          </span>{" "}
          <span className="flex gap-3 text-xs whitespace-nowrap">
            {trouble !== "" && (
              <span className={left_broken.length > 0 || last_check === "failed" ? "text-danger" : "text-warning"}>
                {trouble}
              </span>
            )}{" "}
            <span className="truncate text-muted">{names.join(", ")}</span>
          </span>
        </span>
        {own?.scripted && <ScriptedBadge />}
        <span className="shrink-0 text-xs text-muted">{edits > 0 && plural(edits, "edit")}</span>
        <span className="flex w-24 shrink-0">{own ? <Status status={own.status} /> : <Badge>{source}</Badge>}</span>
        <span className="w-18 shrink-0 text-right text-xs text-muted">
          <RelativeTime at={updated_at} />
        </span>
      </Link>
    </li>
  );
}

function Status({ status }: Pick<SessionRow, "status">): ReactNode {
  if (status === "needs_reply") return <Badge tone="accent">needs a reply</Badge>;
  if (status === "undone" || status === "researched" || status === "answered") return <Badge>{status}</Badge>;
  return <OutcomeBadge outcome={status} />;
}
