import type { Context } from "../../run/context/context";
import type { ResearchStep } from "../store/session";

/** A research answer as a prompt takes it. */
export function researchText({ id, query, answer }: ResearchStep): Context["research"] {
  if (!answer) return null;
  const sources = answer.sources.map(({ title, url }) => `- ${title}: ${url}`);
  return { trace_id: id, text: [`Query: ${query}`, answer.answer_md, "Sources:", ...sources].join("\n") };
}
