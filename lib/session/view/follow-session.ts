import path from "node:path";
import { messageOf, type Problem, type Result, refuse } from "../../protocol/result";
import type { Host } from "../../runner/host";
import { sessionsFolder } from "../../traces/disk-use";
import { chosenCheck } from "../../workspace/check/check-choice";
import { stampAt } from "../../workspace/read/stamp";
import { readHistory } from "../../workspace/transaction/undo";
import { type Progress, progressOf, watchSession } from "../moves/jobs";
import { loadPageView, type PageView } from "./page-view";

export type PageNews =
  | { type: "view"; view: PageView }
  | { type: "progress"; progress: Progress }
  /** The session can't be read just now: another folder is open, say. A view follows if that is put right. */
  | { type: "problem"; problem: Problem };

/** A run saves itself several times in a burst, and a model sends many small pieces. */
const GATHER_MS = 40;
const POLL_MS = 700;

/**
 * Sends a session's view now and whenever it changes, and its progress in between. What this process does is heard at
 * once; what others do (a terminal, an editor) is found by polling. Returns the function that stops it.
 */
export function followSession(
  currentHost: () => Result<Host>,
  sessionId: string,
  send: (news: PageNews) => void,
): () => void {
  let view: PageView | null = null;
  let sent = "";
  let fingerprint = "";
  let hasChanged = false;
  let gathering: NodeJS.Timeout | undefined;

  const sendView = (): void => {
    // The draft would vanish from under the user's typing. A view follows when the job ends.
    if (progressOf(sessionId)?.phase === "saving") return;
    const host = currentHost();
    // Taken first, so that a change made during the reading is found by the next poll.
    fingerprint = changeFingerprint(host, view);
    const loaded = host.ok ? loadSafely(host.value, sessionId) : host;
    view = loaded.ok ? loaded.value : null;
    const news: PageNews = loaded.ok
      ? { type: "view", view: loaded.value }
      : { type: "problem", problem: { code: loaded.code, message: loaded.message } };
    const text = JSON.stringify(news);
    if (text !== sent) send(news);
    sent = text;
  };
  const flush = (): void => {
    gathering = undefined;
    const progress = progressOf(sessionId);
    if (hasChanged) sendView();
    else if (progress) send({ type: "progress", progress });
    hasChanged = false;
  };

  sendView();
  const stopWatching = watchSession(sessionId, ({ type }) => {
    hasChanged ||= type === "changed";
    gathering ??= setTimeout(flush, GATHER_MS);
  });
  const polling = setInterval(() => {
    // A process that dies leaves no sign on disk.
    const isElsewhere = view?.is_busy && !view.progress;
    if (isElsewhere || changeFingerprint(currentHost(), view) !== fingerprint) sendView();
  }, POLL_MS);

  return () => {
    stopWatching();
    clearInterval(polling);
    clearTimeout(gathering);
  };
}

/** This runs on timers, where an exception would end the server. */
function loadSafely(host: Host, sessionId: string): Result<PageView> {
  try {
    const view = loadPageView(host, sessionId);
    if (view.ok || view.code !== "ERR_NOT_FOUND") return view;
    // The page shows the session, so it was there, and its top bar still names the folder of that time.
    return refuse(
      view.code,
      `This session is not in \`${host.workspace.root}\`, which is open now. Open its folder again in Settings, or start a new session.`,
    );
  } catch (error) {
    return refuse("ERR_UNREADABLE", `This session's files can't be read: ${messageOf(error)}`);
  }
}

/** Differs whenever the view may have, and costs no reading of the session's steps. */
function changeFingerprint(host: Result<Host>, view: PageView | null): string {
  if (!host.ok) return host.message;
  const { workspace, settings } = host.value;
  const plan = view?.pending?.type === "plan" ? view.steps.findLast((step) => step.type === "run") : undefined;
  const watched = [
    // Steps are saved by a rename, which touches their folder.
    ...(view ? [path.join(sessionsFolder(workspace), view.id)] : []),
    ...(plan?.context?.files ?? []).map((file) => path.join(workspace.root, file.path)),
  ];
  const check = chosenCheck(workspace, settings);
  return JSON.stringify([workspace.id, settings, check, readHistory(workspace), watched.map(stampAt)]);
}
