const HEARTBEAT_MS = 15_000;

/**
 * A server-sent events response. `subscribe` is given the function that sends one JSON value, and returns the one that
 * stops it, which is called once, when the browser has left.
 */
export function eventStream(request: Request, subscribe: (send: (event: unknown) => void) => () => void): Response {
  const ended = new AbortController();
  request.signal.addEventListener("abort", () => ended.abort());
  const stream = new ReadableStream<string>({
    start(controller): void {
      if (request.signal.aborted) return;
      const write = (text: string): void => {
        if (!ended.signal.aborted) controller.enqueue(text);
      };
      // A first line makes the headers go out at once.
      write("retry: 1000\n\n");
      const unsubscribe = subscribe((event) => write(`data: ${JSON.stringify(event)}\n\n`));
      const heartbeat = setInterval(() => write(":\n\n"), HEARTBEAT_MS);
      ended.signal.addEventListener("abort", () => {
        clearInterval(heartbeat);
        unsubscribe();
      });
    },
    cancel: () => ended.abort(),
  });
  return new Response(stream.pipeThrough(new TextEncoderStream()), {
    headers: { "content-type": "text/event-stream; charset=utf-8", "cache-control": "no-store, no-transform" },
  });
}
