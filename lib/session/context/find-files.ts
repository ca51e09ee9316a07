import { listFiles } from "../../workspace/read/list-files";
import type { Workspace } from "../../workspace/workspace";

const MAX_LISTED = 100_000;
const MAX_FOUND = 50;
const KEPT_MS = 10_000;

interface Listing {
  root: string;
  until: number;
  paths: string[];
  truncated: boolean;
}

// One walk of the tree serves all the keystrokes of a search.
let listing: Listing | null = null;

const fold = (text: string): string => text.normalize("NFC").toLowerCase().replaceAll("\\", "/");

/** For the file picker: the files whose path holds every word of `query`, the likeliest first. */
export function findFiles(workspace: Workspace, query: string): { paths: string[]; has_more: boolean } {
  const words = fold(query).split(/\s+/).filter(Boolean);
  const matches = (path: string): boolean => {
    const folded = fold(path);
    return words.every((word) => folded.includes(word));
  };

  if (listing?.root !== workspace.root || listing.until < Date.now()) {
    listing = { ...listFiles(workspace, MAX_LISTED), root: workspace.root, until: Date.now() + KEPT_MS };
  }
  let found = listing.paths.filter(matches);
  // The file may lie in the part of a huge tree that the listing left out.
  if (listing.truncated && found.length < MAX_FOUND) found = listFiles(workspace, MAX_LISTED, matches).paths;

  const best = found
    .map((path) => ({ path, rank: rankOf(fold(path), words.at(-1) ?? "") }))
    .sort((first, second) => first.rank - second.rank)
    .slice(0, MAX_FOUND);
  return { paths: best.map(({ path }) => path), has_more: found.length > MAX_FOUND };
}

/** Lower is likelier: a name that starts with the word, then one that holds it, and among those the shallowest. */
function rankOf(path: string, word: string): number {
  const segments = path.split("/");
  const at = (segments.at(-1) ?? "").indexOf(word.slice(word.lastIndexOf("/") + 1));
  const place = at === -1 ? 2 : Math.min(at, 1);
  return place * 1000 + segments.length;
}
