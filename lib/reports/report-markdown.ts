import { formatCount } from "../engine/text/lines";
import type { Rate } from "../trace-index/query/trace-set";
import { describeCost } from "./findings";
import { type Headline, headlinesOf, type RunHeadline } from "./headlines";
import type { Breakdown, Overview } from "./overview";

type Line = [label: string, current: Rate, previous: Rate | null];

/** The overview as Markdown, for a terminal, a pull request or a CI summary. */
export function reportMarkdown(overview: Overview, unreadable: number): string {
  const { current, previous } = overview;
  const scope = current.traces.query === "" ? "" : ` matching ${code(current.traces.query)}`;
  const blocks = ["# Edit report", `Traces${scope}: ${formatCount(current.traces.count)}.`];
  if (unreadable > 0)
    blocks.push(`Files that could not be read: ${formatCount(unreadable)}. \`papayu index\` lists them.`);
  if (current.traces.count === 0) return `${blocks.join("\n\n")}\n`;

  const section = (title: string, heading: string, lines: Breakdown[]): string[] =>
    lines.length === 0
      ? []
      : [
          `## ${title}`,
          rateTable(
            heading,
            lines.map((line) => [code(line.value), line, line.previous]),
            previous !== null,
          ),
        ];
  const { runs, sequels, recovery } = headlinesOf(overview);
  const { failed, failed_cached, total, total_cached, rate } = current.tokens;
  const wasted = describeCost({ tokens: failed, cached_tokens: failed_cached }) ?? "0 tokens";
  const spent = describeCost({ tokens: total, cached_tokens: total_cached });
  const lineOf = ({ sentence, rateIn }: Headline): Line => [sentence, rateIn(current), previous && rateIn(previous)];
  blocks.push(
    ...findingsSection(overview),
    "## Figures",
    rateTable(
      "Figure",
      [
        ...[...runs, ...sequels, ...recovery].map(lineOf),
        ["Traces that met an error", current.met_error, previous?.met_error ?? null],
      ],
      previous !== null,
    ),
    ...(spent ? [`Spent on failed attempts and rolled-back runs: ${wasted}, of ${spent} (${percent(rate)}).`] : []),
    ...section("Traces by error code", "Code", overview.by_code),
    ...section("Traces by cause", "Cause", overview.by_cause),
    ...section("Traces by the origin of a miss", "Origin", overview.by_origin),
    ...section("Traces by damage", "Damage", overview.by_damage),
    ...section("Traces that met an error, by model", "Model", overview.by_model),
    ...section("Traces that failed in a file", "File", overview.by_file),
    ...daysSection(overview, runs),
  );
  if (overview.uncovered_codes.length > 0) {
    blocks.push(
      "## Codes that no golden covers",
      overview.uncovered_codes.map(({ value }) => `- ${code(value)}`).join("\n"),
    );
  }
  return `${blocks.join("\n\n")}\n`;
}

export function percent(rate: number | null): string {
  if (rate === null) return "–";
  return rate > 0 && rate < 0.001 ? "under 0.1%" : `${(rate * 100).toFixed(1)}%`;
}

function findingsSection({ findings }: Overview): string[] {
  const blocks = findings.map((finding, place) => {
    const cost = describeCost(finding);
    const lines = [
      `${place + 1}. **${finding.title}**${cost ? ` They cost ${cost}.` : ""}`,
      `   - Traces: ${code(finding.query)}`,
      `   - For ${finding.advice_for}: ${finding.advice}`,
    ];
    return lines.join("\n");
  });
  return ["## Findings", ...(blocks.length > 0 ? blocks : ["Nothing stands out."])];
}

function daysSection({ days, applies }: Overview, runs: RunHeadline[]): string[] {
  const rows = days
    .filter(({ apply_runs }) => apply_runs.count > 0)
    .map((day) => [day.from.slice(0, 10), ...runs.map(({ part }) => formatCount(day[part].count))]);
  if (rows.length === 0) return [];
  return [
    `## ${applies.protocols ? "APPLY runs" : "Edits"} over time`,
    table(["From (UTC)", ...runs.map(({ label }) => label)], rows),
  ];
}

function rateTable(heading: string, lines: Line[], withPrevious: boolean): string {
  const rows = lines.map(([label, current, previous]) => [
    label,
    formatCount(current.count),
    formatCount(current.of.count),
    percent(current.rate),
    ...(previous ? [`${percent(previous.rate)} of ${formatCount(previous.of.count)}`] : []),
  ]);
  return table([heading, "Count", "Of", "Rate", ...(withPrevious ? ["Period before"] : [])], rows);
}

/** Padded, so that it reads as a table before it is rendered too. All columns but the first hold numbers. */
function table(header: string[], body: string[][]): string {
  const rows = [header, ...body].map((row) => row.map((cell) => cell.replaceAll("|", "\\|")));
  const widths = header.map((_, column) => Math.max(3, ...rows.map((row) => row[column]?.length ?? 0)));
  rows.splice(
    1,
    0,
    widths.map((width, column) => "-".repeat(width - 1) + (column === 0 ? "-" : ":")),
  );
  const pad = (cell: string, column: number): string =>
    column === 0 ? cell.padEnd(widths[0] ?? 0) : cell.padStart(widths[column] ?? 0);
  return rows.map((row) => `| ${row.map(pad).join(" | ")} |`).join("\n");
}

/** Text from a trace, as a code span that it can't break out of. */
function code(text: string): string {
  const fence = "`".repeat(Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  const line = text.replace(/\s+/g, " ");
  return fence.length === 1 ? `\`${line}\`` : `${fence} ${line} ${fence}`;
}
