"use client";

import { CircleCheck, CircleX, Play, SearchX } from "lucide-react";
import { parseAsStringLiteral, useQueryState } from "nuqs";
import { type ReactNode, useEffect, useState } from "react";
import { goldenHref, goldenLabel } from "@/app/components/links";
import { ScriptedBadge } from "@/app/components/ui/badge";
import { Button, TextLink } from "@/app/components/ui/button";
import { Input, Segmented } from "@/app/components/ui/form";
import { formatCount } from "@/app/components/ui/format";
import { ProblemCallout } from "@/app/components/ui/notices";
import { EmptyState, Panel } from "@/app/components/ui/page-layout";
import { RelativeTime } from "@/app/components/ui/relative-time";
import type { CatalogueEntry } from "@/lib/goldens/catalogue";
import { DeleteButton, lookInList, RenameButton } from "./file-buttons";
import { PinsBadges } from "./pins-badges";
import { useBatches } from "./use-batches";

const PAGE_ROWS = 100;
const SHOW = parseAsStringLiteral(["all", "failing"]).withDefault("all");

export function GoldenList({ listed, workspaceId }: { listed: CatalogueEntry[]; workspaceId: string }): ReactNode {
  const { items, results, isRunning, problem, start } = useBatches("run");
  const [fresh, setFresh] = useState<ReadonlyMap<string, CatalogueEntry>>(new Map());
  // Those that have no result yet are run unasked, since that changes nothing.
  useEffect(() => {
    setFresh(new Map());
    start(listed.filter(({ last_result }) => !last_result).map(({ path }) => path));
  }, [listed, start]);
  const latest = new Map([...fresh, ...results.map((entry) => [entry.path, entry] as const)]);
  const entries = listed.map((entry) => latest.get(entry.path) ?? entry);
  const run = (some: CatalogueEntry[]): void => {
    setFresh(latest);
    start(some.map(({ path }) => path));
  };
  const [words, setWords] = useQueryState("q", { defaultValue: "" });
  const [show, setShow] = useQueryState("show", SHOW);
  const [limit, setLimit] = useState(PAGE_ROWS);

  const failing = entries.filter(({ last_result }) => last_result?.ok === false);
  const passing = entries.filter(({ last_result }) => last_result?.ok).length;
  const matching = (show === "failing" ? failing : entries).filter((entry) => matches(entry, words));
  return (
    <>
      <div className="flex items-center gap-2">
        <Input
          type="search"
          aria-label="Filter the goldens"
          placeholder="Filter by name, code or file"
          className="w-72"
          value={words}
          onChange={(event) => setWords(event.target.value)}
        />
        <Segmented
          label="Which goldens to show"
          value={show}
          onChange={setShow}
          options={{ all: "All", failing: "Failing" }}
        />
        <p role="status" className="ml-auto text-muted tabular-nums">
          {isRunning && items.length > 1 ? (
            `Running: ${formatCount(results.length)} of ${formatCount(items.length)}`
          ) : (
            <>
              {formatCount(passing)} passed,{" "}
              <span className={failing.length > 0 ? "font-medium text-danger" : undefined}>
                {formatCount(failing.length)} failed
              </span>
            </>
          )}
        </p>
        <Button variant="primary" icon={Play} busy={isRunning} onClick={() => run(listed)}>
          Run all
        </Button>
      </div>
      <ProblemCallout problem={problem ?? null} />
      <Panel flush>
        {matching.length === 0 ? (
          <EmptyState icon={SearchX} title={words === "" ? "No golden fails" : "No golden matches"} />
        ) : (
          <table className="data-table table-fixed">
            <thead>
              <tr>
                <th className="w-28">Last result</th>
                <th>Golden</th>
                <th>Pins</th>
                <th className="w-26">
                  <span className="sr-only">Actions</span>
                </th>
              </tr>
            </thead>
            <tbody>
              {matching
                .slice(0, limit)
                .map((entry) => rowOf(entry, workspaceId, isRunning ? undefined : () => run([entry])))}
            </tbody>
          </table>
        )}
      </Panel>
      {matching.length > limit && (
        <Button className="self-center" onClick={() => setLimit(limit + PAGE_ROWS)}>
          Show more ({formatCount(matching.length - limit)} left)
        </Button>
      )}
    </>
  );
}

function matches({ path, pins }: CatalogueEntry, words: string): boolean {
  const facts = pins ? [pins.kind, pins.title, pins.outcome, ...pins.codes, ...pins.causes, ...pins.paths] : [];
  const text = [path, ...facts].join(" ").toLowerCase();
  return words
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

/** `onRun` is absent while others are being run. */
function rowOf({ path, pins, last_result }: CatalogueEntry, workspaceId: string, onRun?: () => void): ReactNode {
  const golden = { workspaceId, path };
  return (
    <tr key={path} className="align-top">
      <td>
        <LastResult result={last_result} />
      </td>
      <td>
        <div className="flex h-5 items-center gap-2">
          <TextLink href={goldenHref(path)} className="truncate font-mono text-xs" title={path}>
            {goldenLabel(path)}
          </TextLink>
          {pins?.scripted && <ScriptedBadge />}
        </div>
        <div className="truncate text-xs text-muted" title={pins?.title}>
          {pins?.title}
        </div>
        {last_result?.reason && (
          <div className="line-clamp-2 text-xs text-danger wrap-anywhere">{last_result.reason}</div>
        )}
      </td>
      <td>
        {pins && <PinsBadges pins={pins} />}
        <div className="truncate font-mono text-[11px] leading-4 text-muted" title={pins?.paths.join("\n")}>
          {pins?.paths.join(", ")}
        </div>
      </td>
      <td>
        <div className="flex justify-end gap-0.5">
          <Button icon={Play} {...lookInList("Run", path)} aria-disabled={!onRun} onClick={onRun} />
          <RenameButton golden={golden} inList />
          <DeleteButton golden={golden} inList />
        </div>
      </td>
    </tr>
  );
}

function LastResult({ result }: { result: CatalogueEntry["last_result"] }): ReactNode {
  if (!result) return <span className="text-muted">Not run</span>;
  const Icon = result.ok ? CircleCheck : CircleX;
  return (
    <>
      <div className={`flex items-center gap-1.5 font-medium ${result.ok ? "text-success" : "text-danger"}`}>
        <Icon className="size-3.5" />
        {result.ok ? "Passes" : "Fails"}
      </div>
      <div className="pl-5 text-xs text-muted">
        <RelativeTime at={result.at} />
      </div>
    </>
  );
}
