import { useEffect, useState } from "react";

/** State that outlasts a reload of its tab. `empty` must be a constant; setting it again forgets the value. */
export function useTabState<Value>(key: string, empty: Value): [Value, (value: Value) => void] {
  const [value, setValue] = useState(empty);
  const name = `papayu:${key}`;

  useEffect(() => {
    try {
      const kept = sessionStorage.getItem(name);
      setValue(kept === null ? empty : JSON.parse(kept));
    } catch {
      setValue(empty);
    }
  }, [name, empty]);

  const keep = (next: Value): void => {
    setValue(next);
    try {
      // Removed first, so that a value too large to keep does not leave an older one behind.
      sessionStorage.removeItem(name);
      if (next !== empty) sessionStorage.setItem(name, JSON.stringify(next));
    } catch {
      // Storage is full or switched off; the value still lasts as long as the page.
    }
  };
  return [value, keep];
}
