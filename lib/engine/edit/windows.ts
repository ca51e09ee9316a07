import { WINDOW_CHARS } from "../../protocol/limits";
import { hasSurrogates, isLowSurrogate } from "../../protocol/unicode";
import { findAll } from "../text/find-all";
import type { Span } from "../text/lines";
import type { View } from "../text/view";

/** The windows of anchors that start at these offsets, in order. Those that touch are merged. */
export function windowsAround(text: View, starts: number[], length: number): Span[] {
  const windows: Span[] = [];
  for (let first = 0; first < starts.length; ) {
    // Anchors this close share a window in any script, so only the ends of their run need counting from.
    let last = first;
    while (last + 1 < starts.length && (starts[last + 1] ?? 0) - (starts[last] ?? 0) <= length + 2 * WINDOW_CHARS)
      last += 1;
    const start = reachBack(text, starts[first] ?? 0);
    const end = reachOn(text, (starts[last] ?? 0) + length);
    const previous = windows.at(-1);
    if (previous && start <= previous.end) previous.end = end;
    else windows.push({ start, end });
    first = last + 1;
  }
  return windows;
}

/** Where a needle starts, for each match that has at least one character in a window. */
export function findInWindows(text: View, needle: string, windows: Span[]): number[] {
  const reaches: Span[] = [];
  for (const window of windows) {
    const reach = { start: Math.max(0, window.start - needle.length + 1), end: window.end + needle.length - 1 };
    const previous = reaches.at(-1);
    if (previous && reach.start < previous.end) previous.end = reach.end;
    else reaches.push(reach);
  }
  const found: number[] = [];
  let next = 0;
  for (const reach of reaches) {
    for (const at of findAll(text.slice(reach.start, reach.end), needle)) {
      const start = reach.start + at;
      while ((windows[next]?.end ?? Number.POSITIVE_INFINITY) <= start) next += 1;
      if ((windows[next]?.start ?? Number.POSITIVE_INFINITY) < start + needle.length) found.push(start);
    }
  }
  return found;
}

function reachBack(text: View, offset: number): number {
  let at = Math.max(0, offset - WINDOW_CHARS);
  if (!hasSurrogates(text.slice(at, offset))) return at;
  at = offset;
  for (let left = WINDOW_CHARS; left > 0 && at > 0; left -= 1)
    at -= isLowSurrogate(text.charAt(at - 1).charCodeAt(0)) ? 2 : 1;
  return at;
}

function reachOn(text: View, offset: number): number {
  let at = Math.min(text.length, offset + WINDOW_CHARS);
  if (!hasSurrogates(text.slice(offset, at))) return at;
  at = offset;
  for (let left = WINDOW_CHARS; left > 0 && at < text.length; left -= 1) {
    at += isLowSurrogate(text.charAt(at + 1).charCodeAt(0)) ? 2 : 1;
  }
  return at;
}
