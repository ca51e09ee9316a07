import { type RefObject, useEffect, useRef } from "react";

const USER_MOVES = ["wheel", "touchmove", "keydown", "pointerdown"] as const;

/** Marks where the page scrolls to, and where the keyboard goes on from. Of several, the last one counts. */
export const ATTENTION = { "data-attention": true, tabIndex: -1 };

/**
 * Each time that `moment` changes, scrolls to the `ATTENTION` inside the returned ref, and holds it there while editors
 * load and grow, until the user does anything.
 */
export function useAttention(moment: string): RefObject<HTMLDivElement | null> {
  const container = useRef<HTMLDivElement>(null);

  useEffect(() => {
    const element = container.current;
    if (!element) return;
    const target = (): HTMLElement | undefined => [...element.querySelectorAll<HTMLElement>("[data-attention]")].at(-1);
    // The button that led here is gone, and Tab would otherwise start again from the top of the page.
    const { activeElement } = document;
    if (activeElement === document.body || activeElement?.matches("article")) target()?.focus({ preventScroll: true });

    const resizes = new ResizeObserver(() => target()?.scrollIntoView());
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
