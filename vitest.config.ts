import { defineConfig } from "vitest/config";

// Tests reach only loopback, and loading extra certificates can double the start of each process that they run.
delete process.env.NODE_EXTRA_CA_CERTS;

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    include: ["{app,lib,scripts}/**/*.test.ts"],
    exclude: ["**/*.llama.test.ts"],
    globalSetup: "lib/cli/testing/build-once.ts",
    // The default leaves a core idle, which on two is half of them.
    maxWorkers: "100%",
    // Many tests start real processes; a busy machine must not fail them.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
