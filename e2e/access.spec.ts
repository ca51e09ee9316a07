import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { ROOT, ServedApp } from "./support/served-app";
import { expect, expectAccessible, test } from "./support/test";

interface Call {
  method: string;
  path: string;
  headers?: Record<string, string>;
}

const manifest = (name: string) => JSON.parse(fs.readFileSync(path.join(ROOT, ".next", name), "utf8"));
const fillParameters = (route: string) => route.replace(/\[+[^\]]+\]+/g, "x");

// Read from the build, so that a page, route or action added later is covered without a word here.
const addresses: Record<string, string> = manifest("app-path-routes-manifest.json");
const actions: Record<string, { workers: object }> = manifest("server/server-reference-manifest.json").node;
const chunk = fs.readdirSync(path.join(ROOT, ".next/static/chunks")).find((name) => name.endsWith(".js"));

const ASSETS = [`/_next/static/chunks/${chunk}`, "/monaco/monaco.js"];
const PATHS = [...Object.values(addresses).map(fillParameters), ...ASSETS, "/_next/image", "/no-such-page"];
const READS: Call[] = PATHS.flatMap((path) => [
  { method: "GET", path },
  { method: "HEAD", path },
  { method: "GET", path, headers: { rsc: "1" } },
  { method: "GET", path, headers: { connection: "upgrade", upgrade: "websocket" } },
]);
const ACTIONS: Call[] = Object.entries(actions).flatMap(([id, { workers }]) =>
  Object.keys(workers).map((page) => ({
    method: "POST",
    path: fillParameters(addresses[page.replace(/^app/, "")] ?? "/"),
    headers: { "next-action": id },
  })),
);
const WRITES: Call[] = [
  ...PATHS.flatMap((path) => ["POST", "PUT", "PATCH", "DELETE", "OPTIONS"].map((method) => ({ method, path }))),
  ...ACTIONS,
];

const MAPPED_HOST = "papayu.test:8080";
const app = new ServedApp();
let bearer: Record<string, string>;
let cookie: Record<string, string>;

/** Always to our own server, whatever the Host header says. Only the head of the answer is read. */
async function send({ method, path, headers }: Call, more: Record<string, string> = {}): Promise<http.IncomingMessage> {
  const { hostname, port } = new URL(app.origin);
  const request = http.request({ hostname, port, method, path, headers: { ...headers, ...more }, agent: false });
  const [response] = await once(request.end(), "response");
  request.destroy();
  return response;
}

async function expectAll(calls: Call[], headers: Record<string, string>, status: number): Promise<void> {
  const others = [];
  for (const call of calls) {
    const { statusCode } = await send(call, headers);
    if (statusCode !== status) others.push({ ...call, statusCode });
  }
  expect(others).toEqual([]);
}

const HEALTH = { method: "GET", path: "/api/health" };
/** The route has no POST, so Next's 405 shows that a write got past the guard. */
const HEALTH_WRITE = { method: "POST", path: "/api/health" };

test.beforeAll(async () => {
  await app.start({ env: { PAPAYU_ALLOWED_HOSTS: MAPPED_HOST } });
  bearer = { authorization: `Bearer ${app.token}` };
  const { headers } = await send({ method: "GET", path: `/?token=${app.token}` });
  cookie = { cookie: headers["set-cookie"]?.[0]?.split(";")[0] ?? "" };
});

test.afterAll(() => app.dispose());

test("the build's pages, routes, actions and assets are found, and open with the token", async () => {
  expect(PATHS).toContain("/api/health");
  expect(ACTIONS.length).toBeGreaterThan(0);
  const open = [HEALTH, ...ASSETS.map((path) => ({ method: "GET", path }))];
  await expectAll(open, bearer, 200);
  await expectAll(open, cookie, 200);
  await expectAll([HEALTH_WRITE], bearer, 405);
  await expectAll([HEALTH_WRITE], { ...cookie, origin: app.origin }, 405);
});

test("everything refuses a request with no token, or a wrong one", async () => {
  await expectAll([...READS, ...WRITES], { origin: app.origin }, 401);
  const wrong = { authorization: `Bearer ${app.token}0`, cookie: `${cookie.cookie}0`, origin: app.origin };
  await expectAll([HEALTH, { method: "GET", path: "/?token=wrong" }, ...ACTIONS], wrong, 401);
  await expectAll([{ method: "POST", path: `/api/health?token=${app.token}` }], {}, 401);
});

test("everything refuses a foreign Host, even with the token and an Origin that agrees", async () => {
  const host = `elsewhere.test:${new URL(app.origin).port}`;
  const logIn = { method: "GET", path: `/?token=${app.token}` };
  await expectAll([...READS, ...WRITES, logIn], { ...bearer, ...cookie, host, origin: `http://${host}` }, 403);
});

test("every write refuses a foreign Origin, and a cookie that comes with none", async () => {
  await expectAll(WRITES, { ...bearer, ...cookie, origin: "http://elsewhere.test" }, 403);
  await expectAll(WRITES, cookie, 403);
  for (const origin of ["null", "http://127.0.0.1:1", `${app.origin}.elsewhere.test`]) {
    await expectAll([HEALTH_WRITE], { ...cookie, origin }, 403);
  }
});

test("localhost, and a name in PAPAYU_ALLOWED_HOSTS, are the server's own", async () => {
  for (const host of [MAPPED_HOST, `LocalHost:${new URL(app.origin).port}`]) {
    await expectAll([HEALTH_WRITE], { ...cookie, host, origin: `http://${host}` }, 405);
  }
  await expectAll([HEALTH], { ...bearer, host: "papayu.test:8081" }, 403);
});

test("an oversized body is refused before it is sent, except by the streamed import", async () => {
  const oversized = { ...bearer, "content-length": String(2 ** 30) };
  await expectAll([HEALTH_WRITE, ...ACTIONS], oversized, 413);
  expect((await send({ method: "PUT", path: "/api/import" }, oversized)).statusCode).not.toBe(413);
});

test("logging in never redirects to another host", async () => {
  const { headers } = await send({ method: "GET", path: `//elsewhere.test/?token=${app.token}` });
  expect(headers.location).toBe("/elsewhere.test/");
});

test("the link swaps its token for a cookie, and without it a page says where to find the link", async ({
  page,
  context,
  allowConsoleError,
}) => {
  allowConsoleError(/status of 401/);
  expect((await page.goto(`${app.origin}/settings`))?.status()).toBe(401);
  await expect(page.getByRole("main")).toContainText("Look in the terminal");
  await expectAccessible(page);

  const response = await page.goto(app.link("/settings?kept=a%3Ab"));
  await expect(page).toHaveURL(`${app.origin}/settings?kept=a%3Ab`);
  expect(await context.cookies()).toMatchObject([{ name: `papayu_${new URL(app.origin).port}`, httpOnly: true }]);
  expect(await page.content()).not.toContain(app.token);
  expect(response?.headers()["content-security-policy"]).toMatch(/^default-src 'self';.*frame-ancestors 'none'/);
});
