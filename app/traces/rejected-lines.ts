import { formatCount } from "@/app/components/ui/format";
import type { ImportReport } from "@/lib/traces/import/import-report";

const MAX_REASONS = 10;
const MAX_NUMBERS = 10;

/** The bad lines of an import, in a sentence for each reason. */
export function describeRejected({ rejected, rejected_count }: ImportReport): string[] {
  const linesByReason = new Map<string, number[]>();
  for (const { line, reason: why, file } of rejected) {
    const reason = file ? `${why} (${file})` : why;
    const lines = linesByReason.get(reason) ?? [];
    lines.push(line);
    linesByReason.set(reason, lines);
  }
  const shown = [...linesByReason].slice(0, MAX_REASONS);
  const sentences = shown.map(([reason, lines]) => `${nameLines(lines)}: ${reason}`);
  const left = shown.reduce((count, [, lines]) => count - lines.length, rejected_count);
  return left > 0 ? [...sentences, `And ${formatCount(left)} more.`] : sentences;
}

function nameLines(lines: number[]): string {
  const more = lines.length > MAX_NUMBERS ? ` and ${formatCount(lines.length - MAX_NUMBERS)} more` : "";
  return `${lines.length === 1 ? "Line" : "Lines"} ${lines.slice(0, MAX_NUMBERS).join(", ")}${more}`;
}
