import { useTabState } from "../../components/ui/use-tab-state";

export type Layout = "side_by_side" | "inline";

/** How the user last chose to see a diff. */
export function useLayout(): [Layout, (layout: Layout) => void] {
  return useTabState<Layout>("diff-layout", "side_by_side");
}
