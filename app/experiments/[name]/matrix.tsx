import { Equal } from "lucide-react";
import type { ReactNode } from "react";
import { experimentHref, goldenHref, type SearchParams, traceHref } from "@/app/components/links";
import { Badge, type Tone } from "@/app/components/ui/badge";
import { Link, LinkButton } from "@/app/components/ui/button";
import { formatCount } from "@/app/components/ui/format";
import { Panel } from "@/app/components/ui/page-layout";
import type { Experiment, RunResult } from "@/lib/experiments/experiment";
import { type Ending, endingOf, type MatrixRow, matrixOf } from "@/lib/experiments/scores";

const RESULTS_PER_PAGE = 400;

const TONES: Record<Ending, Tone> = {
  "first try": "success",
  repaired: "info",
  damage: "warning",
  "turned down": "warning",
  "no edit": "danger",
  missed: "danger",
  error: "neutral",
};

interface MatrixProps {
  experiment: Experiment;
  results: RunResult[];
  /** `show` and `page`, as its own links set them. */
  given: Awaited<SearchParams>;
}

/** Cases by variant. Each result opens its trace, with the attempts and the diff. */
export function Matrix({ experiment, results, given }: MatrixProps): ReactNode {
  const { name, variants, repeat } = experiment;
  const onlyDisagreeing = given.show === "disagree";
  const all = matrixOf(experiment, results);
  const disagreeing = all.filter(({ disagrees }) => disagrees);
  const rows = onlyDisagreeing ? disagreeing : all;
  const size = Math.max(10, Math.floor(RESULTS_PER_PAGE / variants.length / repeat));
  const pages = Math.max(1, Math.ceil(rows.length / size));
  const at = Math.min(Math.max(1, Math.trunc(Number(given.page)) || 1), pages);
  const link = (label: string, only: boolean, to: number, isCurrent?: boolean): ReactNode => (
    <LinkButton
      href={`${experimentHref(name)}?${new URLSearchParams({ show: only ? "disagree" : "all", page: String(to) })}`}
      scroll={false}
      size="sm"
      variant={isCurrent === false ? "ghost" : "secondary"}
      aria-current={isCurrent || undefined}
    >
      {label}
    </LinkButton>
  );
  const filters = variants.length > 1 && (
    <>
      {link(`All ${formatCount(all.length)}`, false, 1, !onlyDisagreeing)}
      {link(`Where they disagree ${formatCount(disagreeing.length)}`, true, 1, onlyDisagreeing)}
    </>
  );

  return (
    <Panel flush title="Cases" aria-label="Cases" description="A result opens its attempts and diff" actions={filters}>
      <div className="overflow-x-auto">
        <table className="data-table table-fixed" style={{ minWidth: `${20 + 11 * variants.length}rem` }}>
          <thead>
            <tr>
              <th className="w-80 xl:w-md">Request</th>
              {variants.map((variant) => (
                <th key={variant.name} className="truncate" title={variant.name}>
                  {variant.name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice((at - 1) * size, at * size).map((row) => (
              <tr key={`${row.case.kind} ${row.case.id}`}>
                <CaseCell {...row.case} />
                {variants.map((variant, column) => (
                  <ResultCell key={variant.name} results={row.cells[column] ?? []} />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {rows.length === 0 && <p className="border-t p-3 text-muted">The variants agree on every case.</p>}
      {pages > 1 && (
        <nav aria-label="Pages" className="flex h-10 items-center gap-1.5 border-t px-3">
          <span className="mr-auto text-xs text-muted">
            Page {at} of {pages}
          </span>
          {at > 1 && link("Previous", onlyDisagreeing, at - 1)}
          {at < pages && link("Next", onlyDisagreeing, at + 1)}
        </nav>
      )}
    </Panel>
  );
}

function CaseCell({ kind, id, title, partial }: MatrixRow["case"]): ReactNode {
  return (
    <td>
      <div className="flex items-center gap-2">
        <Link
          href={kind === "trace" ? traceHref(id) : goldenHref(id)}
          title={title}
          className="any-script truncate hover:underline"
        >
          {title}
        </Link>
        {kind === "golden" && <Badge>golden</Badge>}
        {partial && <Badge title="Only the files that it edited were stored, so it runs on those">partial</Badge>}
      </div>
    </td>
  );
}

function ResultCell({ results }: { results: RunResult[] }): ReactNode {
  const [only] = results.length === 1 ? results : [];
  return (
    <td>
      <div className={only ? "flex items-center gap-2" : "flex flex-wrap gap-1"}>
        {results.map((result) => (
          <ResultLink key={result.repeat} result={result} />
        ))}
        {only && (
          <span className="truncate text-xs text-muted">{only.error?.code ?? only.judge_said ?? only.miss}</span>
        )}
      </div>
    </td>
  );
}

function ResultLink({ result }: { result: RunResult }): ReactNode {
  const { error, miss, judge_said, same_bytes } = result;
  const ending = endingOf(result);
  const details = [error?.message, miss, judge_said, same_bytes && "The same bytes as you accepted"];
  const badge = (
    <Badge tone={TONES[ending]} title={details.filter(Boolean).join("\n") || undefined}>
      {ending}
      {same_bytes && <Equal role="img" aria-hidden={false} aria-label="same bytes" />}
    </Badge>
  );
  if (result.trace_id === null) return badge;
  return (
    <Link href={traceHref(result.trace_id)} className="flex hover:*:underline">
      {badge}
    </Link>
  );
}
