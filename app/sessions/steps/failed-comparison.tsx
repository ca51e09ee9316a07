import type { ReactNode } from "react";
import { DiffView } from "@/app/components/monaco/diff-view";
import type { FileRow, PageRun } from "@/lib/session/view/page-view";
import type { FileDetail } from "@/lib/session/view/step-details";
import { Fetched } from "../fetched";
import { useLayout } from "../review/use-layout";
import { partUrl, useStepAddress } from "../session-context";
import { Disclosure, DisclosureRow } from "./step-frame";

interface ComparisonProps {
  run: PageRun;
  /** The run whose change failed the check. */
  failed: PageRun;
}

/** How a repaired change differs from the one that failed the check: the result of one beside that of the other. */
export function FailedComparison({ run, failed }: ComparisonProps): ReactNode {
  const paths = [...new Set([...run.files, ...failed.files].map(({ path }) => path))];
  const differing = paths.filter((path) => rowOf(run, path)?.version !== rowOf(failed, path)?.version);
  if (differing.length === 0) {
    return <p className="px-3 py-2 font-medium text-warning">This is the very change that failed the check.</p>;
  }
  return (
    <DisclosureRow>
      <Disclosure summary="Compare with the change that failed the check">
        <div className="space-y-2 text-xs">
          <p className="text-muted">
            The old side is the file as that change left it, and the new side as this one would.
            {differing.length < paths.length && " The other files come out the same."}
          </p>
          {differing.map((path) => (
            <section key={path} aria-label={`${path}, against the failed change`} className="rounded border">
              <h4 className="border-b px-2 py-1 font-mono wrap-anywhere">{path}</h4>
              <Detail run={failed} path={path}>
                {(old) => (
                  <Detail run={run} path={path}>
                    {(fresh) => <Results path={path} old={old} fresh={fresh} />}
                  </Detail>
                )}
              </Detail>
            </section>
          ))}
        </div>
      </Disclosure>
    </DisclosureRow>
  );
}

function rowOf({ files }: PageRun, path: string): FileRow | undefined {
  return files.find((file) => file.path === path);
}

interface DetailProps {
  run: PageRun;
  path: string;
  /** Null if the run leaves the file alone. */
  children: (detail: FileDetail | null) => ReactNode;
}

function Detail({ run, path, children }: DetailProps): ReactNode {
  const at = useStepAddress(run.id);
  const row = rowOf(run, path);
  if (!row) return children(null);
  return (
    <Fetched<FileDetail> key={row.version} url={partUrl(at, "file", { path })} what="the comparison">
      {children}
    </Fetched>
  );
}

function Results({ path, old, fresh }: { path: string; old: FileDetail | null; fresh: FileDetail | null }): ReactNode {
  const [layout] = useLayout();
  const inline = layout === "inline";
  if (old?.type === "diff" || fresh?.type === "diff") {
    // There are no whole texts of such a file, so the two diffs are compared.
    const diffOf = (detail: FileDetail | null): string => (detail?.type === "diff" ? detail.diff : "");
    return <DiffView path="change.diff" before={diffOf(old)} after={diffOf(fresh)} inline={inline} wrap />;
  }
  const before = old?.after ?? fresh?.before ?? "";
  return <DiffView path={path} before={before} after={fresh?.after ?? old?.before ?? ""} inline={inline} wrap />;
}
