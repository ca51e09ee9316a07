import { markdownTable } from "markdown-table";
import { formatCount } from "../engine/text/lines";
import { formatRate } from "../statistics/rates";
import type { Rate } from "../trace-index/query/trace-set";
import { describeCost, type Finding } from "./findings";
import { headlinesOf } from "./headlines";
import type { Breakdown, Overview } from "./overview";

type Line = [label: string, current: Rate, previous: Rate | null];

/** The overview as Markdown, for a terminal, a pull request or a CI summary. */
export function reportMarkdown(overview: Overview, unreadable: number): string {
  const { query, count } = overview.current.traces;
  const blocks = ["# Edit report", `Traces${query === "" ? "" : ` matching ${code(query)}`}: ${formatCount(count)}.`];
  if (unreadable > 0)
    blocks.push(`Files that could not be read: ${formatCount(unreadable)}. \`papayu index\` lists them.`);
  for (const [title, ...body] of count === 0 ? [] : sectionsOf(overview)) {
    const written = body.filter((block) => block !== "");
    if (written.length > 0) blocks.push(`## ${title}`, ...written);
  }
  return `${blocks.join("\n\n")}\n`;
}

/** Each a title and its blocks. One whose blocks are all empty is left out. */
function sectionsOf(overview: Overview): string[][] {
  const { current, previous, findings, days, applies } = overview;
  const { runs, sequels, recovery } = headlinesOf(overview);
  const figures: Line[] = [
    ...[...runs, ...sequels, ...recovery].map(
      ({ sentence, rateIn }): Line => [sentence, rateIn(current), previous && rateIn(previous)],
    ),
    ["Traces that met an error", current.met_error, previous?.met_error ?? null],
  ];
  const breakdown = (heading: string, lines: Breakdown[]): string =>
    rateTable(
      heading,
      lines.map((line) => [code(line.value), line, line.previous]),
    );
  const busyDays = days.filter(({ apply_runs }) => apply_runs.count > 0);
  const byDay = busyDays.map((day) => [day.from.slice(0, 10), ...runs.map(({ part }) => formatCount(day[part].count))]);
  return [
    ["Findings", findings.map(findingItem).join("\n\n") || "Nothing stands out."],
    ["Figures", rateTable("Figure", figures), wasteSentence(overview)],
    ["Traces by error code", breakdown("Code", overview.by_code)],
    ["Traces by cause", breakdown("Cause", overview.by_cause)],
    ["Traces by the origin of a miss", breakdown("Origin", overview.by_origin)],
    ["Traces by damage", breakdown("Damage", overview.by_damage)],
    ["Traces that met an error, by model", breakdown("Model", overview.by_model)],
    ["Traces that failed in a file", breakdown("File", overview.by_file)],
    [
      `${applies.protocols ? "APPLY runs" : "Edits"} over time`,
      table(["From (UTC)", ...runs.map(({ label }) => label)], byDay),
    ],
    ["Codes that no golden covers", overview.uncovered_codes.map(({ value }) => `- ${code(value)}`).join("\n")],
  ];
}

function findingItem(finding: Finding, place: number): string {
  const cost = describeCost(finding);
  return [
    `${place + 1}. **${finding.title}**${cost ? ` They cost ${cost}.` : ""}`,
    `   - Traces: ${code(finding.query)}`,
    `   - For ${finding.advice_for}: ${finding.advice}`,
  ].join("\n");
}

function wasteSentence({ current: { tokens } }: Overview): string {
  const wasted = describeCost({ tokens: tokens.failed, cached_tokens: tokens.failed_cached }) ?? "0 tokens";
  const spent = describeCost({ tokens: tokens.total, cached_tokens: tokens.total_cached });
  return spent
    ? `Spent on failed attempts and rolled-back runs: ${wasted}, of ${spent} (${formatRate(tokens.rate)}).`
    : "";
}

function rateTable(heading: string, lines: Line[]): string {
  const rows = lines.map(([label, current, previous]) => [
    label,
    formatCount(current.count),
    formatCount(current.of.count),
    formatRate(current.rate),
    ...(previous ? [`${formatRate(previous.rate)} of ${formatCount(previous.of.count)}`] : []),
  ]);
  return table([heading, "Count", "Of", "Rate", ...(lines[0]?.[2] ? ["Period before"] : [])], rows);
}

/** Padded, so that it reads as a table before it is rendered too. All columns but the first hold numbers. */
function table(header: string[], body: string[][]): string {
  const rows = [header, ...body].map((row) => row.map((cell) => cell.replaceAll("|", "\\|")));
  return body.length === 0 ? "" : markdownTable(rows, { align: header.map((_, column) => (column > 0 ? "r" : null)) });
}

/** Text from a trace, as a code span that it can't break out of. */
function code(text: string): string {
  const fence = "`".repeat(Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  const line = text.replace(/\s+/g, " ");
  return fence.length === 1 ? `\`${line}\`` : `${fence} ${line} ${fence}`;
}
