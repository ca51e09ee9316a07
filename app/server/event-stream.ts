const HEARTBEAT_MS = 15_000;

export interface EventSink<Event> {
  /** Sends one JSON value, which reaches `EventSource.onmessage`. Does nothing once the stream has ended. */
  send(event: Event): void;
  close(): void;
}

/** A server-sent events response. `subscribe` returns the function that stops it, which is called once, at the end. */
export function eventStream<Event>(request: Request, subscribe: (sink: EventSink<Event>) => () => void): Response {
  const ended = new AbortController();
  const end = (): void => ended.abort();
  const stream = new ReadableStream<string>({
    start(controller): void {
      const write = (text: string): void => {
        if (!ended.signal.aborted) controller.enqueue(text);
      };
      const close = (): void => {
        if (!ended.signal.aborted) controller.close();
        end();
      };
      // A first line makes the headers go out at once.
      write("retry: 1000\n\n");
      const unsubscribe = subscribe({ send: (event) => write(`data: ${JSON.stringify(event)}\n\n`), close });
      const heartbeat = setInterval(() => write(":\n\n"), HEARTBEAT_MS);
      onAbort(ended.signal, () => {
        clearInterval(heartbeat);
        unsubscribe();
      });
      onAbort(request.signal, close);
    },
    cancel: end,
  });
  return new Response(stream.pipeThrough(new TextEncoderStream()), {
    headers: { "content-type": "text/event-stream; charset=utf-8", "cache-control": "no-store, no-transform" },
  });
}

function onAbort(signal: AbortSignal, listener: () => void): void {
  if (signal.aborted) listener();
  else signal.addEventListener("abort", listener, { once: true });
}
