import { Download, Eye, EyeOff } from "lucide-react";
import { type ReactNode, useReducer, useState } from "react";
import { Output } from "@/app/components/run/run-parts";
import { Button, LinkButton } from "@/app/components/ui/button";
import { CopyButton } from "@/app/components/ui/copy-button";
import { Fetched } from "@/app/components/ui/fetched";
import { Segmented } from "@/app/components/ui/form";
import { plural } from "@/app/components/ui/format";
import type { Result } from "@/lib/protocol/result";
import type { StepAddress } from "../actions";
import { ReplyForm } from "../compose/forms";
import { partUrl, useStep } from "../session-context";
import { ATTENTION } from "../use-attention";

interface PasteExchangeProps {
  /** Why this prompt is needed, in a sentence. */
  purpose: string;
  /** `news_chars` is given where the user's chat has seen some of the prompt already. */
  prompt?: { attempt: number; news_chars: number | null; full_chars: number };
  submit: (at: StepAddress, text: string) => Promise<Result<unknown>>;
  /** Buttons for going on without a reply. */
  children: ReactNode;
}

/** One turn with a model by hand: copy the prompt out, paste the reply in. */
export function PasteExchange({ purpose, prompt, submit, children }: PasteExchangeProps): ReactNode {
  const { attempt = 0, news_chars = null, full_chars = 0 } = prompt ?? {};
  const at = useStep();
  const [part, setPart] = useState(news_chars === null ? "full" : "new");
  const [isShown, toggle] = useReducer((shown) => !shown, false);
  const url = partUrl(at, "prompt", { attempt, part });
  const fileName = `prompt-${at.step_id.slice(-8)}-${attempt + 1}-${part}.txt`;
  const parts = {
    new: `Only what is new (${plural(news_chars ?? 0, "character")})`,
    full: `In full, for a new chat (${plural(full_chars, "character")})`,
  };

  const offer = (text: string): ReactNode => (
    <>
      <div className="flex items-center gap-2">
        <CopyButton text={text} label="Copy prompt" variant="primary" />
        <LinkButton href={url} download={fileName} icon={Download}>
          Download
        </LinkButton>
        <Button variant="ghost" icon={isShown ? EyeOff : Eye} aria-expanded={isShown} onClick={toggle}>
          {isShown ? "Hide" : "Show"}
        </Button>
        {news_chars === null && <span className="text-xs text-muted">{plural(text.length, "character")}</span>}
      </div>
      {isShown && <Output label="Prompt" text={text} />}
    </>
  );
  const chat = part === "new" ? "the same chat" : "any chat";
  return (
    <div {...ATTENTION} className="scroll-mt-40 space-y-3 p-3 outline-none">
      <Instruction number={1} text={`${purpose} Copy the prompt into ${chat}.`}>
        {news_chars !== null && (
          <Segmented label="How much of the prompt" options={parts} value={part} onChange={setPart} />
        )}
        {/* Fetched ahead of the click, since Safari lets a page copy only while the click lasts. */}
        <Fetched url={url} what="the prompt">
          {offer}
        </Fetched>
      </Instruction>
      <Instruction number={2} text="Paste the chat's reply.">
        <ReplyForm
          draftKey={`reply:${at.step_id}:${attempt}`}
          label="The chat's reply"
          submitLabel="Continue"
          submit={(text) => submit(at, text)}
        >
          {children}
        </ReplyForm>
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
