import { type RawAnswer, type Received, sendRaw, serveOnLoopback } from "../../model/testing/loopback-server";

type SearchRequest = Received<{ query: string; max_results: number; include_raw_content: string | false }>;

export interface ScriptedResult {
  url: string;
  title: string;
  content: string;
  raw_content?: string | null;
}

export interface StandInTavily {
  /** The value for PAPAYU_TAVILY_API_URL. */
  url: string;
  requests: SearchRequest[];
  /** Queues answers, one for each coming request: a list of results, or an exact answer. With none left: a 400. */
  reply: (...answers: (ScriptedResult[] | RawAnswer)[]) => void;
  close: () => Promise<void>;
}

/** An error as Tavily documents it. */
export function tavilyError(status: number, error: string): RawAnswer {
  return { status, body: { detail: { error } }, headers: { "retry-after": "0" } };
}

/** A server on loopback that answers searches in Tavily's format, with scripted results. */
export async function startStandInTavily(): Promise<StandInTavily> {
  const requests: SearchRequest[] = [];
  const queue: (ScriptedResult[] | RawAnswer)[] = [];
  const server = await serveOnLoopback<SearchRequest["body"]>((request, response) => {
    requests.push(request);
    const next = queue.shift() ?? tavilyError(400, "No scripted result is left.");
    if (!Array.isArray(next)) return sendRaw(response, next);
    const results = next.map((result) => ({ score: 0.9, raw_content: null, ...result }));
    sendRaw(response, { status: 200, body: { query: request.body.query, results } });
  });
  return { url: server.origin, requests, reply: (...answers) => queue.push(...answers), close: server.close };
}
