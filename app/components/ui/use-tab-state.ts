// State that outlasts a reload of its tab. All that use one key share its value.
import { useSyncExternalStore } from "react";

const values = new Map<string, unknown>();
const changes = new EventTarget();

function subscribe(listener: () => void): () => void {
  changes.addEventListener("change", listener);
  return () => changes.removeEventListener("change", listener);
}

/** The latest value, for code that runs between two renders. */
export function readTabState<Value>(key: string, empty: Value): Value {
  try {
    if (!values.has(key)) values.set(key, JSON.parse(sessionStorage.getItem(`papayu:${key}`) ?? "null"));
  } catch {
    values.set(key, null);
  }
  return (values.get(key) as Value | null) ?? empty;
}

/** Null forgets the value. `lasting` is the part of it that outlasts a reload. */
export function writeTabState(key: string, value: unknown, lasting = value): void {
  values.set(key, value);
  changes.dispatchEvent(new Event("change"));
  try {
    // Removed first, so that a value too large to keep does not leave an older one behind.
    sessionStorage.removeItem(`papayu:${key}`);
    if (value !== null) sessionStorage.setItem(`papayu:${key}`, JSON.stringify(lasting));
  } catch {
    // Storage is full or switched off; the value still lasts as long as the page.
  }
}

/** `empty` must be a constant; setting it again forgets the value. */
export function useTabState<Value>(key: string, empty: Value): [Value, (value: Value) => void] {
  const read = (): Value => readTabState(key, empty);
  const value = useSyncExternalStore(subscribe, read, () => empty);
  return [value, (next) => writeTabState(key, next === empty ? null : next)];
}
