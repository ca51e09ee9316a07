/** ISO times; `to` is not included. */
interface Stretch {
  from: string;
  to: string;
}

const DAY_MS = 86_400_000;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

const yearOf = (iso: string): string => iso.slice(0, 4);
const dayOf = (iso: string): string => `${Number(iso.slice(8, 10))} ${MONTHS[Number(iso.slice(5, 7)) - 1]}`;
const dateOf = (iso: string): string => `${dayOf(iso)} ${yearOf(iso)}`;
const clockOf = (iso: string): string => iso.slice(11, 16);

/** How a chart names its bars, in UTC: by their `start`, as briefly as the axis allows, or by the `whole` that they cover. */
export function barTimes(bars: Stretch[]): Record<"start" | "whole", (bar: Stretch) => string> {
  if (bars.every(({ from, to }) => Date.parse(to) - Date.parse(from) < DAY_MS)) {
    return {
      start: ({ from }) => `${dayOf(from)} ${clockOf(from)}`,
      whole: ({ from, to }) => `${dateOf(from)}, ${clockOf(from)} to ${clockOf(to)}`,
    };
  }
  const isOneYear = new Set(bars.map(({ from }) => yearOf(from))).size === 1;
  return {
    start: ({ from }) => (isOneYear ? dayOf(from) : dateOf(from)),
    whole({ from, to }: Stretch): string {
      const [first, last] = [dateOf(from), dateOf(new Date(Date.parse(to) - 1).toISOString())];
      return first === last ? first : `${first} to ${last}`;
    },
  };
}

const MAX_LABELS = 7;
const ROUND_MINUTES = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440, 2880];

/** The bars that get a label: a few, evenly spaced, and at round times where a bar is shorter than a day. */
export function labelledBars<Bar extends Stretch>(bars: Bar[]): Bar[] {
  const width = Math.max(...bars.map(({ from, to }) => Date.parse(to) - Date.parse(from)));
  const every = Math.ceil(bars.length / MAX_LABELS);
  const step = ROUND_MINUTES.map((minutes) => minutes * 60_000).find((ms) => ms >= every * width && ms % width === 0);
  if (width >= DAY_MS || every === 1 || !step) return bars.filter((_, index) => index % every === 0);
  return bars.filter(({ from }) => Date.parse(from) % step === 0);
}
