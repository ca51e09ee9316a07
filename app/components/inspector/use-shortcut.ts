import { useEffect, useEffectEvent } from "react";

/** Calls `onKey` for one of `keys`, unless the user is typing. */
export function useShortcut(keys: string, onKey: (key: string) => void): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent): void => {
    const isTyping =
      event.target instanceof Element &&
      event.target.closest("input:not([type=checkbox]), textarea, select, [role=dialog], .monaco-editor");
    if (isTyping || event.metaKey || event.ctrlKey || event.altKey || ![...keys].includes(event.key)) return;
    event.preventDefault();
    onKey(event.key);
  });
  useEffect(() => {
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  }, []);
}
