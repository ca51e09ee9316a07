import { type RefObject, useEffect, useRef } from "react";

const USER_MOVES = ["wheel", "touchmove", "keydown", "pointerdown"] as const;

/**
 * Each time that `moment` changes, scrolls to the last element marked `data-attention` inside the returned ref, and
 * holds it there while editors load and grow, until the user does anything.
 */
export function useAttention(moment: string): RefObject<HTMLDivElement | null> {
  const container = useRef<HTMLDivElement>(null);

  useEffect(() => {
    const element = container.current;
    if (!element) return;
    const resizes = new ResizeObserver(() =>
      [...element.querySelectorAll("[data-attention]")].at(-1)?.scrollIntoView(),
    );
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
