import { randomBytes } from "node:crypto";
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { type AccessRules, judgeRequest } from "./access";
import { sendRefusal } from "./send-refusal";

/** Puts the access rules and the security headers in front of the app. */
export function guard(rules: AccessRules, app: RequestListener): RequestListener {
  return (request, response) => {
    setSecurityHeaders(request, response);
    const verdict = judgeRequest(request, rules);
    if (verdict.kind === "allow") app(request, response);
    else if (verdict.kind === "refuse") sendRefusal(request, response, verdict.reason);
    else response.writeHead(303, { location: verdict.location, "set-cookie": verdict.cookie }).end();
  };
}

function setSecurityHeaders(request: IncomingMessage, response: ServerResponse): void {
  const policy = [
    "default-src 'self'",
    `script-src 'self' 'nonce-${randomBytes(16).toString("base64")}'`,
    // Monaco and the charts lay themselves out with inline styles.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join("; ");
  // Next reads the nonce for its inline scripts from the request.
  request.headers["content-security-policy"] = policy;
  response.setHeader("content-security-policy", policy);
  response.setHeader("cross-origin-resource-policy", "same-origin");
  response.setHeader("referrer-policy", "same-origin");
  response.setHeader("x-content-type-options", "nosniff");
}
