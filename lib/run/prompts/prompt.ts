import type { RunInput } from "../run-state";

export type Prompt = Extract<RunInput, { type: "prompt" }>["prompt"];
export type Message = Prompt["messages"][number];
export type PromptBasis = NonNullable<Prompt["basis"]>;
export type PromptMark = PromptBasis["rules"];
export type Turn = PromptBasis["history"][number];
