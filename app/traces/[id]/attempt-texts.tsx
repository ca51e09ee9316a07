// An attempt's prompt and reply, alone and against those of the attempt before. Each is fetched when it is looked at.
import { type ReactNode, useState } from "react";
import { CodeView } from "@/app/components/monaco/code-view";
import { DiffView } from "@/app/components/monaco/diff-view";
import { CopyButton } from "@/app/components/ui/copy-button";
import { Fetched, Loading, useFetched } from "@/app/components/ui/fetched";
import { Segmented } from "@/app/components/ui/form";
import { plural } from "@/app/components/ui/format";
import { Note } from "@/app/components/ui/notices";
import { type Result, succeed } from "@/lib/protocol/result";
import { countCharacters } from "@/lib/protocol/unicode";
import type { Trace } from "@/lib/traces/trace-format";
import { actionsAsText } from "./attempts";
import type { TraceModel } from "./trace-model";

const BAR = "flex items-center justify-between gap-3 border-b px-3 py-1 text-xs text-muted";

/** The text under a hash: null while it is on its way, and empty for no hash. */
export function useStoredText(hash: string | null, preloaded: TraceModel["preloaded"] = {}): Result<string> | null {
  const known = hash === null ? succeed("") : preloaded[hash];
  const [fetched] = useFetched<string>(known ? null : `/api/objects/${hash}`);
  return known ?? fetched;
}

const WITHOUT_MODEL = new Map([
  ["local_repair", "No model was asked: the engine adjusted the edits of the attempt before."],
  ["revision", "No model was asked: the preview was changed by hand."],
  ["write", "No model was asked: this is the accepted preview, at the moment of writing."],
]);
const WHY_ABSENT = {
  prompt: "The reply was written elsewhere, so its prompt is not known.",
  reply: "No reply was received.",
};

/** An attempt's prompt or reply, exactly as it was sent or received. */
export function TextTab({ trace, index, part }: { trace: Trace; index: number; part: "prompt" | "reply" }): ReactNode {
  const { kind = "", [part]: hash } = trace.attempts[index] ?? {};
  if (!hash) return <Note text={WITHOUT_MODEL.get(kind) ?? WHY_ABSENT[part]} />;
  return (
    <Fetched<string> url={`/api/objects/${hash}`} what={`the ${part}`}>
      {(text) => (
        <>
          <div className={BAR}>
            {plural(countCharacters(text), "character")}
            {part === "reply" && trace.scripted && ", from the sample's script"}
            <CopyButton text={text} label={`Copy ${part}`} size="sm" />
          </div>
          <CodeView label={`The ${part} of attempt ${index + 1}`} path={`${part}.txt`} value={text} wrap />
        </>
      )}
    </Fetched>
  );
}

const PARTS = { actions: "Actions", prompt: "Prompt", reply: "Raw reply" };

type Part = keyof typeof PARTS;

/** What an attempt did differently. Each part is set against the latest earlier attempt that has that part. */
export function ComparisonTab({ model, index }: { model: TraceModel; index: number }): ReactNode {
  const { attempts } = model.trace;
  const earlierWith = (part: Part): number => attempts.slice(0, index).findLastIndex((each) => each[part] !== null);
  const parts = (Object.keys(PARTS) as Part[]).filter((each) => attempts[index]?.[each] && earlierWith(each) >= 0);
  const [chosen, setChosen] = useState<Part | null>(null);
  const part = chosen ?? parts[0];
  if (!part) return <Note text="The two attempts have no prompt, reply or actions in common to compare." />;
  const earlier = earlierWith(part);
  const options = Object.fromEntries(parts.map((each) => [each, PARTS[each]]));

  return (
    <>
      <div className={BAR}>
        Attempt {earlier + 1} on the left, attempt {index + 1} on the right
        <Segmented label="What to compare" options={options} value={part} onChange={setChosen} />
      </div>
      <Comparison key={part} model={model} part={part} sides={[earlier, index]} />
    </>
  );
}

function Comparison({ model, part, sides }: { model: TraceModel; part: Part; sides: [number, number] }): ReactNode {
  const before = usePartText(model, part, sides[0]);
  const after = usePartText(model, part, sides[1]);
  if (!before || !after) return <Loading what="the texts" />;
  if (!before.ok) return <Note text={`Attempt ${sides[0] + 1} can't be shown. ${before.message}`} />;
  if (!after.ok) return <Note text={`Attempt ${sides[1] + 1} can't be shown. ${after.message}`} />;
  if (before.value === after.value) return <Note text="There is no difference: the two are the same." />;
  return <DiffView path={`${part}.txt`} before={before.value} after={after.value} wrap />;
}

function usePartText(model: TraceModel, part: Part, index: number): Result<string> | null {
  const stored = useStoredText(part === "actions" ? null : (model.trace.attempts[index]?.[part] ?? null));
  const actions = part === "actions" && model.actions[index];
  if (!actions) return stored;
  return actions.ok ? succeed(actionsAsText(actions.value)) : actions;
}
