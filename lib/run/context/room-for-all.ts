import type { Context, ContextFile } from "./context";
import type { ContextReport } from "./context-report";
import { fileBlock, sizeOf } from "./file-block";

/** About a million tokens. No model takes more, so it is not offered. */
const MAX_OFFERED_CHARS = 4_000_000;

/** If the budget cut or left out files of a prompt: all that should then go whole, and about how much context that is. */
export function roomForAll(context: Context, report: ContextReport): { paths: string[]; chars: number } | null {
  const cut = report.files.filter(({ whole, is_cut }) => is_cut ?? !whole).map(({ path }) => path);
  const lacking = new Set([...cut, ...report.left_out.map(({ what }) => what)]);
  // A picked file is a guess, of which a part was all that anybody wanted.
  const files = context.files.filter(({ path, origin }) => origin !== "found" && lacking.has(path));
  const unsentChars = (file: ContextFile): number => {
    const shown = report.files.find(({ path }) => path === file.path)?.shown ?? [];
    return sizeOf(file) - (shown.length > 0 ? fileBlock(file, shown).text.length : 0);
  };
  const needed = files.reduce((sum, file) => sum + unsentChars(file), report.stats.context_total_chars);
  const chars = Math.ceil(needed / 1000) * 1000;
  // What was whole must not be cut to make way.
  const whole = report.files.filter((file) => file.whole && file.origin !== "found" && file.origin !== "instructions");
  const paths = [...files, ...whole].map(({ path }) => path);
  return files.length > 0 && chars <= MAX_OFFERED_CHARS ? { paths, chars } : null;
}
