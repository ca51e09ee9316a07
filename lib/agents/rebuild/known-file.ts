// What one session of a log has shown of one file.
// A gap is a moment at which files may have changed without the log showing how, such as a shell command. So a text that
// was carried forward is never exact by itself, and an edit waits for the next sight of its file. For example:
//   1. The model reads it whole.   Its text is known: `x = 1`.
//   2. An edit makes 1 into 2.     The edit is replayed by the agent's rules, and the text is `x = 2`.
//   3. `npm run lint` runs.        A gap. The text is kept, but may be out of date.
//   4. An edit misses `x = 1`.     It is judged on `x = 2`, as `rebuilt`, and waits.
//   5. The model reads it again.   If that shows `x = 2`, the miss becomes `exact`. If it shows `x = 3`, the linter
//                                  changed the file, and the miss is judged on that text.
import type { LineRange } from "../../engine/failure";
import type { CallFile, Passage } from "../call/edit-call";
import { contradictsRefusal, type FileEdit, textBefore } from "./evidence";
import { withPassage } from "./passages";

interface Waiter {
  edit: FileEdit;
  file: CallFile;
  /** Files may have changed unseen between the last sight of this one and the edit. */
  followsGap: boolean;
  /** The number of gaps in the session before the edit. */
  gaps: number;
}

export class KnownFile {
  /** Null where no file is, and undefined where the text is lost. */
  text: CallFile["before"];
  /** While the text is lost: the parts of it that have been seen since. */
  passages: Passage[] = [];
  /** The number of gaps in the session when it was last seen whole. */
  gaps = 0;
  /** The commit or snapshot that was current when its text was last set. Undefined until then. */
  baseline: object | null | undefined;
  /** The text is a snapshot's own, with no edit replayed on it. */
  isFromSnapshot = false;
  /** The lines that the model was shown. Null once that is the whole file, or can't be told. */
  shown: LineRange[] | null | undefined;
  /** The edits since it was last seen whole, newest first. To empty this says that no later sight tells of them. */
  waiters: Waiter[] = [];

  /** Lines that the file has now were there at the misses since its last edit too. */
  showToMisses(passage: Passage): void {
    for (const { edit, file } of this.waiters) {
      if (edit.isApplied) return;
      file.passages = withPassage(file.passages ?? [], passage);
    }
  }

  /** The text that was carried forward has proved wrong, so the misses just before were not met with it either. */
  refute(gaps: number): void {
    for (const waiter of this.text === undefined ? [] : this.waiters) {
      if (waiter.edit.isApplied || waiter.gaps < gaps) return;
      waiter.file.before = undefined;
      waiter.file.isCorrected = true;
    }
  }

  /** Works back from a file's whole text, through the edits since it was last seen. */
  settle(seen: string | null, gaps: number, isVerbatim: boolean): void {
    let text = seen;
    let isLatest = true;
    for (const { edit, file, followsGap, gaps: gapsThen } of this.waiters.splice(0)) {
      if (text === null) return;
      const precedesGap = gaps > gapsThen;
      if (edit.isApplied && file.after === undefined && !precedesGap) file.after = text;
      const isBorneOut = file.after === text && typeof file.before === "string";
      const back: CallFile["before"] = !edit.isApplied ? text : isBorneOut ? file.before : textBefore(edit, text);
      if (typeof back !== "string" || contradictsRefusal(edit, back)) return;

      if (back === file.before) {
        // With a gap on both sides, the file may have been changed and changed back.
        file.isExact = isVerbatim && !(followsGap && precedesGap);
      } else if (file.before === undefined || (!precedesGap && (followsGap || (isLatest && !edit.isApplied)))) {
        file.before = back;
        file.isCorrected = true;
        if (edit.isApplied) file.after = text;
      }
      isLatest &&= !edit.isApplied;
      text = back;
    }
  }
}
