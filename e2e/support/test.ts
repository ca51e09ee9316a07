import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect, type Page } from "@playwright/test";
import { type AppOptions, ServedApp } from "./served-app";

export { expect };

interface Fixtures {
  /** Starts a server that lasts as long as the test. Open it with `page.goto(app.link("/traces"))`. */
  startApp: (options?: AppOptions) => Promise<ServedApp>;
  /** A console error fails the test, unless it matches a pattern that the test has passed to this. */
  allowConsoleError: (pattern: RegExp) => void;
}

export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  startApp: async ({}, use, testInfo) => {
    const apps: ServedApp[] = [];
    await use((options) => {
      const app = new ServedApp();
      apps.push(app);
      return app.start(options);
    });
    for (const app of apps) {
      if (testInfo.status !== testInfo.expectedStatus) await testInfo.attach("server log", { body: app.log });
      await app.dispose();
    }
  },

  allowConsoleError: [
    // Depending on startApp makes this finish first, before the pages lose their server.
    async ({ context, startApp: _ }, use) => {
      const errors: string[] = [];
      const foreignRequests: string[] = [];
      // Every page keeps asking whether the server is there, also while a test restarts it.
      const allowed: RegExp[] = [/net::ERR_\w+ \(.*\/api\/health\)$/];
      context.on("console", (message) => {
        if (message.type() === "error") errors.push(`${message.text()} (${message.location().url})`);
      });
      context.on("weberror", (error) => errors.push(error.error().stack ?? error.error().message));
      context.on("request", (request) => {
        const url = new URL(request.url());
        if (url.protocol.startsWith("http") && url.hostname !== "127.0.0.1") foreignRequests.push(url.href);
      });
      await use((pattern) => allowed.push(pattern));
      const unexpected = errors.filter((error) => !allowed.some((pattern) => pattern.test(error)));
      expect(unexpected, "errors in the browser's console").toEqual([]);
      expect(foreignRequests, "requests to another host").toEqual([]);
    },
    { auto: true },
  ],
});

/** What the browser logs while a test has the server stopped. */
export const SERVER_DOWN = /net::ERR_(CONNECTION_(REFUSED|RESET)|INCOMPLETE_CHUNKED_ENCODING|EMPTY_RESPONSE)/;

/** Scans the page as it is now against WCAG 2.1 A and AA. */
export async function expectAccessible(page: Page): Promise<void> {
  const scan = new AxeBuilder({ page }).setLegacyMode().withTags(["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]);
  const { violations } = await scan.analyze();
  const found = violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`),
  );
  expect(found, "accessibility violations").toEqual([]);
}
