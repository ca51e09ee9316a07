import type { ServerResponse } from "node:http";

/** Room for an 8 MiB reply or a 16 MiB edited file once it is escaped as JSON. next.config.mjs has the same figure. */
export const MAX_BODY_BYTES = 40 * 1024 * 1024;

/** Backticks mark code. Nothing from the request is ever echoed. */
const REFUSALS = {
  no_token: {
    status: 401,
    title: "Open the link that the server printed",
    advice: [
      "This app can change files, so it opens only with its access token.",
      "Look in the terminal where you ran `npm start` or `papayu serve`, and open the link that ends in `?token=…`. This browser will remember it.",
      "A script sends the same token as `Authorization: Bearer …`.",
    ],
  },
  foreign_host: {
    status: 403,
    title: "The server does not answer to this name",
    advice: [
      "Open the link that the server printed.",
      "To use another name, as behind a container's port mapping, add its `host:port` to `PAPAYU_ALLOWED_HOSTS` and start the server again.",
    ],
  },
  foreign_origin: {
    status: 403,
    title: "This request did not come from the app's own page",
    advice: ["Nothing was changed. A script sends `Authorization: Bearer …` and no `Origin`."],
  },
  too_large: {
    status: 413,
    title: "The request is too large",
    advice: [`Nothing was changed. Send at most ${MAX_BODY_BYTES / 1024 / 1024} MiB at once.`],
  },
  bad_address: {
    status: 400,
    title: "The address can't be read",
    advice: ["Open the link that the server printed."],
  },
};

// Inline, because the app's own styles are behind the token too.
const STYLES = `
  :root { color-scheme: light dark; font: 14px/1.6 Inter, system-ui, sans-serif; }
  body { margin: 0; background: light-dark(#f8f8fa, #0e0f12); color: light-dark(#1a1c22, #e7e9ee); }
  main { max-width: 32rem; margin: 20vh auto 0; padding: 1.5rem 2rem; border-radius: 10px;
    border: 1px solid light-dark(#e2e4e9, #2a2e37); background: light-dark(#fff, #16181d); }
  h1 { font-size: 1.15rem; }
  code { padding: 2px 4px; border-radius: 4px; font-size: 12px; white-space: nowrap;
    background: light-dark(#f1f2f5, #1f2229); }`;

/** Answers with a page for a browser, and with plain text for anything else. */
export function sendRefusal(response: ServerResponse, reason: keyof typeof REFUSALS): void {
  const { status, title, advice } = REFUSALS[reason];
  const html = response.req.headers.accept?.includes("text/html");
  response.writeHead(status, {
    // With exactly this type, Next shows a refused action's text as its error.
    "content-type": html ? "text/html; charset=utf-8" : "text/plain",
    "cache-control": "no-store",
    ...(status === 401 && { "www-authenticate": "Bearer" }),
  });
  response.end(html ? pageOf(title, advice) : `${title}. ${advice.join(" ")}\n`);
}

function pageOf(title: string, advice: string[]): string {
  const paragraphs = advice.map((text) => `<p>${text.replace(/`([^`]+)`/g, "<code>$1</code>")}</p>`);
  return `<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · papayu</title>
<link rel="icon" href="data:,">
<style>${STYLES}</style>
<main><h1>${title}</h1>${paragraphs.join("")}</main>
</html>`;
}
