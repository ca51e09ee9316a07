import { setTimeout as sleep } from "node:timers/promises";
import { type Ratio, ratioOf, timeOf } from "./measure";
import type { Server } from "./server";

const PAUSE_MS = 5;
const TARGET = 0.1;

/**
 * Asks for `/api/health` again and again while heavy work goes on, and sets the longest wait against the time of that
 * work. Of several rounds, the one with the median ratio counts.
 */
export async function healthUnder(
  name: string,
  server: Server,
  work: () => Promise<unknown>,
  rounds = 5,
): Promise<Ratio> {
  const ratios: Ratio[] = [];
  for (let round = 0; round < rounds; round += 1) {
    let longest = 0;
    let isWorking = true;
    const keepAsking = async (): Promise<void> => {
      while (isWorking) {
        longest = Math.max(longest, await timeOf(() => server.get("/api/health")));
        await sleep(PAUSE_MS);
      }
    };
    const [whole] = await Promise.all([timeOf(work).finally(() => (isWorking = false)), keepAsking()]);
    ratios.push(ratioOf(`Another request's longest wait / ${name}`, longest, whole, TARGET));
  }
  return ratios.sort((first, second) => first.ratio - second.ratio)[rounds >> 1] as Ratio;
}
