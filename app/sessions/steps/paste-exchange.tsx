import { Download, Eye, EyeOff } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, buttonClass } from "@/app/components/ui/button";
import { ProblemCallout } from "@/app/components/ui/callout";
import { CopyButton } from "@/app/components/ui/copy-button";
import { plural } from "@/app/components/ui/format";
import { Segmented } from "@/app/components/ui/tabs";
import type { Result } from "@/lib/protocol/result";
import { ReplyForm } from "../compose/reply-form";
import { Fetched } from "../fetched";
import { ATTENTION } from "../hooks/use-attention";
import { useMove } from "../hooks/use-move";
import { partUrl, useStepAddress } from "../session-context";
import { Output } from "./step-frame";

interface PasteExchangeProps {
  stepId: string;
  attempt: number;
  /** Why this prompt is needed, in a sentence. */
  purpose: string;
  /** Given where the user's chat has seen some of the prompt already. */
  sizes: { news: number; full: number } | null;
  submit: (text: string) => Promise<Result<unknown>>;
  discard: () => Promise<Result<unknown>>;
  /** Given where the run can go on to a preview without this reply. */
  skip?: () => Promise<Result<unknown>>;
}

/** One turn with a model by hand: copy the prompt out, paste the reply in. */
export function PasteExchange({
  stepId,
  attempt,
  purpose,
  sizes,
  submit,
  discard,
  skip,
}: PasteExchangeProps): ReactNode {
  const at = useStepAddress(stepId);
  const [part, setPart] = useState<"new" | "full">(sizes ? "new" : "full");
  const [isShown, setShown] = useState(false);
  const { move, moving, problem } = useMove();
  const url = partUrl(at, "prompt", { attempt, part });

  return (
    <div {...ATTENTION} className="scroll-mt-40 outline-none space-y-3 px-3 py-3">
      <Instruction
        number={1}
        text={`${purpose} Copy the prompt into ${part === "new" ? "the same chat" : "any chat"}.`}
      >
        {sizes && (
          <Segmented
            label="How much of the prompt"
            value={part}
            onChange={setPart}
            options={[
              { value: "new", label: `Only what is new (${plural(sizes.news, "character")})` },
              { value: "full", label: `In full, for a new chat (${plural(sizes.full, "character")})` },
            ]}
          />
        )}
        {/* Fetched ahead of the click, since Safari lets a page copy only while the click lasts. */}
        <Fetched<string> url={url} what="the prompt">
          {(prompt) => (
            <>
              <div className="flex items-center gap-2">
                <CopyButton text={prompt} label="Copy prompt" variant="primary" />
                <a
                  href={url}
                  download={`prompt-${stepId.slice(-8)}-${attempt + 1}-${part}.txt`}
                  className={buttonClass()}
                >
                  <Download /> Download
                </a>
                <Button
                  variant="ghost"
                  icon={isShown ? EyeOff : Eye}
                  aria-expanded={isShown}
                  onClick={() => setShown(!isShown)}
                >
                  {isShown ? "Hide" : "Show"}
                </Button>
                {!sizes && <span className="text-xs text-muted">{plural(prompt.length, "character")}</span>}
              </div>
              {isShown && <Output label="Prompt" text={prompt} />}
            </>
          )}
        </Fetched>
      </Instruction>
      <Instruction number={2} text="Paste the chat's reply.">
        <ReplyForm
          draftKey={`reply:${stepId}:${attempt}`}
          label="The chat's reply"
          submitLabel="Continue"
          submit={submit}
        >
          {skip && (
            <Button busy={moving === "skip"} onClick={() => move("skip", skip)}>
              Preview it as it is
            </Button>
          )}
          <Button busy={moving === "discard"} onClick={() => move("discard", discard)}>
            Discard
          </Button>
        </ReplyForm>
        {problem && <ProblemCallout problem={problem} />}
      </Instruction>
    </div>
  );
}

function Instruction({ number, text, children }: { number: number; text: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex gap-2.5">
      <span className="grid size-5 shrink-0 place-items-center rounded-full bg-accent-soft text-xs font-semibold text-accent">
        {number}
      </span>
      <div className="min-w-0 flex-1 space-y-2">
        <p className="font-medium">{text}</p>
        {children}
      </div>
    </div>
  );
}
