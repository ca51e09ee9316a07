/** ISO times; `to` is not included. */
interface Stretch {
  from: string;
  to: string;
}

export interface BarTimes {
  /** When a bar starts, as briefly as the axis allows. */
  start: (bar: Stretch) => string;
  /** All that a bar covers. */
  whole: (bar: Stretch) => string;
}

const DAY_MS = 86_400_000;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

const yearOf = (iso: string): string => iso.slice(0, 4);
const dayOf = (iso: string): string => `${Number(iso.slice(8, 10))} ${MONTHS[Number(iso.slice(5, 7)) - 1]}`;
const dateOf = (iso: string): string => `${dayOf(iso)} ${yearOf(iso)}`;
const clockOf = (iso: string): string => iso.slice(11, 16);

/** How a chart names its bars, in UTC. */
export function barTimes(bars: Stretch[]): BarTimes {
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
