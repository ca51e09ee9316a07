import type { Context, ContextFile } from "./context";
import type { ContextReport } from "./context-report";
import { fileBlock, sizeOf } from "./file-block";

/** About a million tokens. No model takes more, so it is not offered. */
const MAX_OFFERED_CHARS = 4_000_000;

/** The files that the budget cut or left out of a prompt, and about how much context would hold them whole. */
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
  return files.length > 0 && chars <= MAX_OFFERED_CHARS ? { paths: files.map(({ path }) => path), chars } : null;
}
