// How a model is told of many paths at once.
import { counted } from "../engine/text/lines";
import { isProtectedPath } from "../protocol/paths";

const MAX_SKIPPED_FOLDERS = 8;

/** If not all files fit, the deepest give way to their folders, with a count. */
export function listingOf({ paths, skipped }: { paths: string[]; skipped: string[] }, room: number): string | null {
  if (paths.length + skipped.length === 0) return null;
  let lines = paths;
  let depth = paths.reduce((most, path) => Math.max(most, path.split("/").length), 0);
  while (lines.join("\n").length > room && depth > 1) {
    depth -= 1;
    const counts = new Map<string, number>();
    for (const segments of paths.map((path) => path.split("/"))) {
      const name = segments.slice(0, depth).join("/") + (segments.length > depth ? "/" : "");
      counts.set(name, (counts.get(name) ?? 0) + 1);
    }
    // One line for the folder itself would say nothing.
    if (counts.size === 1) break;
    lines = Array.from(counts, ([name, count]) => (name.endsWith("/") ? `${name} (${counted(count, "file")})` : name));
  }
  const text = lines.join("\n");
  const shown =
    text.length > room ? `${text.slice(0, text.lastIndexOf("\n", room))}\n[… more; search for them …]` : text;
  const unlisted = skipped.length > 0 ? [`Not listed: ${describeSkipped(skipped).join(", ")}.`] : [];
  return [`${counted(paths.length, "file")}.`, shown, ...unlisted].filter(Boolean).join("\n");
}

/** Only ignored folders are named, as the model may want a dependency in one. The name of a private file can tell too much. */
export function describeSkipped(all: string[]): string[] {
  const skipped = all.filter((name) => !/(^|\/)\.(git|papa-yu)\/$/.test(name));
  const folders = skipped.filter((name) => name.endsWith("/") && !isProtectedPath(name.slice(0, -1)));
  const others = skipped.length - folders.length;
  return [
    ...(folders.length > 0 ? [`what is git-ignored or generated in ${firstOf(folders, MAX_SKIPPED_FOLDERS)}`] : []),
    ...(others > 0 ? [counted(others, "git-ignored, generated, protected or credential path")] : []),
  ];
}

export function firstOf(names: string[], most: number): string {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}
