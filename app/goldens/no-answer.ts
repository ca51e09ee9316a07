import { type Refusal, refuse } from "@/lib/protocol/result";

/** What to show when a server action never came back. */
export function noAnswer(): Refusal {
  return refuse("ERR_IO", "The server did not answer. Check that it is running, then try again.");
}
