import { useDraft } from "../hooks/use-draft";

export type Layout = "side_by_side" | "inline";

/** How the user last chose to see a diff. */
export function useLayout(): [Layout, (layout: Layout) => void] {
  return useDraft<Layout>("diff-layout", "side_by_side");
}
