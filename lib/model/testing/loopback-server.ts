import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

export interface Received<Body> {
  path: string;
  headers: IncomingHttpHeaders;
  body: Body;
}

/** An answer given exactly: a status with a body (JSON unless it is a string), or a hand on the response itself. */
export type RawAnswer =
  | { status: number; body?: unknown; headers?: Record<string, string> }
  | { handle: (response: ServerResponse) => unknown };

export function sendRaw(response: ServerResponse, answer: RawAnswer): void {
  if ("handle" in answer) {
    answer.handle(response);
    return;
  }
  response.writeHead(answer.status, { "content-type": "application/json", ...answer.headers });
  response.end(typeof answer.body === "string" ? answer.body : JSON.stringify(answer.body));
}

/** A server on a free loopback port that hands each JSON request to `answer`. */
export async function serveOnLoopback<Body>(
  answer: (request: Received<Body>, response: ServerResponse) => unknown,
): Promise<{ origin: string; close: () => Promise<void> }> {
  const server = createServer(async (request, response) => {
    try {
      const body = (request.method === "GET" ? null : await json(request)) as Body;
      await answer({ path: request.url ?? "", headers: request.headers, body }, response);
    } catch (error) {
      sendRaw(response, { status: 400, body: { error: `The stand-in failed: ${error}` } });
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
