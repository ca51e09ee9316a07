"use client";

import { Play, SearchX } from "lucide-react";
import { useRouter } from "next/navigation";
import { parseAsStringLiteral, useQueryState } from "nuqs";
import { type ReactNode, useState } from "react";
import { Button } from "@/app/components/ui/button";
import { ProblemCallout } from "@/app/components/ui/callout";
import { EmptyState } from "@/app/components/ui/empty-state";
import { Input } from "@/app/components/ui/form";
import { formatCount } from "@/app/components/ui/format";
import { Panel } from "@/app/components/ui/panel";
import { Segmented } from "@/app/components/ui/tabs";
import { useRequest } from "@/app/components/ui/use-request";
import type { CatalogueEntry } from "@/lib/goldens/catalogue";
import { forgetResults } from "./actions";
import { GoldenRow } from "./golden-row";
import { useGoldenRuns } from "./use-golden-runs";

const PAGE_ROWS = 100;
const SHOW = parseAsStringLiteral(["all", "failing"]).withDefault("all");

export function GoldenList({ listed, workspaceId }: { listed: CatalogueEntry[]; workspaceId: string }): ReactNode {
  const { entries, progress, problem, run } = useGoldenRuns(listed);
  const router = useRouter();
  const runAll = useRequest<void>();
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
          options={[
            { value: "all", label: "All" },
            { value: "failing", label: "Failing" },
          ]}
        />
        <p role="status" className="ml-auto text-muted tabular-nums">
          {progress && progress.total > 1 ? (
            `Running: ${formatCount(progress.done)} of ${formatCount(progress.total)}`
          ) : (
            <>
              {formatCount(passing)} passed,{" "}
              <span className={failing.length > 0 ? "font-medium text-danger" : undefined}>
                {formatCount(failing.length)} failed
              </span>
            </>
          )}
        </p>
        <Button
          variant="primary"
          icon={Play}
          busy={runAll.busy || progress !== null}
          onClick={() => runAll.send(forgetResults, router.refresh)}
        >
          Run all
        </Button>
      </div>
      {runAll.result?.ok === false && <ProblemCallout problem={runAll.result} />}
      {problem && <ProblemCallout problem={problem} />}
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
              {matching.slice(0, limit).map((entry) => (
                <GoldenRow
                  key={entry.path}
                  entry={entry}
                  workspaceId={workspaceId}
                  onRun={progress ? null : () => run([entry.path])}
                />
              ))}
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
