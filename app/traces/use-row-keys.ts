import type { RefObject } from "react";
import { useShortcut } from "@/app/components/inspector/use-shortcut";

// It outlives the list, since Back draws a new one in which nothing has the focus.
let lastVisited: string | undefined;

/** Lets j and k move between the rows. Gives the handler that tells it where the focus has been. */
export function useRowKeys(body: RefObject<HTMLTableSectionElement | null>): (event: { target: Element }) => void {
  useShortcut("jk", (key) => {
    const rows = [...(body.current?.rows ?? [])];
    const at =
      rows.find((row) => row.contains(document.activeElement)) ??
      rows.find((row) => row.dataset.trace === lastVisited && isInView(row));
    const next = at ? rows[rows.indexOf(at) + (key === "j" ? 1 : -1)] : (rows.find(isInView) ?? rows[0]);
    next?.querySelector("a")?.focus();
  });
  return ({ target }) => {
    lastVisited = target.closest("tr")?.dataset.trace;
  };
}

function isInView(row: Element): boolean {
  const { top, bottom } = row.getBoundingClientRect();
  return bottom > 0 && top < window.innerHeight;
}
