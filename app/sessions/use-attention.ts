import { type RefObject, useEffect, useRef } from "react";

const USER_MOVES = ["wheel", "touchmove", "keydown", "pointerdown"] as const;

/** Marks where the page scrolls to, and where the keyboard goes on from. Of several, the last one counts. */
export const ATTENTION = { "data-attention": true, tabIndex: -1 };

/** The same for a part that is about to go: it would take the focus away with it. */
export const PASSING_ATTENTION = { "data-attention": true };

/**
 * Each time that `moment` changes, scrolls to the `ATTENTION` inside the returned ref, and holds it there while editors
 * load and grow, until the user does anything.
 */
export function useAttention(moment: string): RefObject<HTMLDivElement | null> {
  const container = useRef<HTMLDivElement>(null);

  useEffect(() => {
    const element = container.current;
    if (!element) return;
    const last = (selector: string): HTMLElement | undefined =>
      [...element.querySelectorAll<HTMLElement>(selector)].at(-1);
    // The button that led here is gone, and Tab would otherwise start again from the top of the page.
    const { activeElement } = document;
    if (activeElement === document.body || activeElement?.matches("article")) {
      last("[data-attention][tabindex]")?.focus({ preventScroll: true });
    }

    const resizes = new ResizeObserver(() => last("[data-attention]")?.scrollIntoView());
    const release = (): void => {
      resizes.disconnect();
      for (const name of USER_MOVES) window.removeEventListener(name, release, true);
    };
    resizes.observe(element);
    for (const name of USER_MOVES) window.addEventListener(name, release, { capture: true, passive: true });
    return release;
  }, [moment]);

  return container;
}
