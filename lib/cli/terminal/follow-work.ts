import { cancelJob, type Progress, watchSession, whenIdle } from "../../session/moves/jobs";
import { colors } from "../command-context";
import { cancellingOnSignal } from "../interruption";

const ERASE_LINE = "\r\u001b[K";

const ACTIVITIES: Record<Progress["phase"], string> = {
  working: "",
  model: "The model is writing",
  check: "The check is running",
  search: "Searching the web",
};

/** Waits for a session to come to rest, with a line of progress on a terminal. Ctrl+C cancels the work. */
export async function followWork(sessionId: string): Promise<void> {
  const show = (text: string): void => {
    // The cursor goes back to the start, so that an event's line overwrites this one.
    if (process.stderr.isTTY) process.stderr.write(`${ERASE_LINE}${colors.dim(text)}\r`);
  };
  const stopWatching = watchSession(sessionId, (news) => {
    if (news.type !== "progress") return;
    const { phase, chars } = news.progress;
    show(ACTIVITIES[phase] && `${ACTIVITIES[phase]}…${chars > 0 ? ` ${chars} characters` : ""}`);
  });
  await cancellingOnSignal(
    () => cancelJob(sessionId),
    () => whenIdle(sessionId),
  );
  stopWatching();
  show("");
}
