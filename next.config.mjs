/** @type {import("next").NextConfig} */
const config = {
  // `npm run typecheck` checks the types.
  typescript: { ignoreBuildErrors: true },
  serverExternalPackages: ["libsql", "@libsql/client"],
  // Bundled, so that the Prisma packages need not be installed with ours.
  transpilePackages: ["@prisma/client"],
  outputFileTracingRoot: import.meta.dirname,
  // The app reads the user's folders by design, and we do not ship traced files.
  turbopack: { ignoreIssue: [{ path: "**/*", title: /^Dynamic filesystem access/ }] },
  // The list of sessions is the home page.
  redirects: () => [{ source: "/sessions", destination: "/", permanent: false }],
  poweredByHeader: false,
  // The browser is on this machine, and compression would hold back streamed events.
  compress: false,
  // The image cache would be written inside the installed package.
  images: { unoptimized: true },
  experimental: {
    // The same as MAX_BODY_BYTES in lib/server/send-refusal.ts.
    serverActions: { bodySizeLimit: "40mb" },
    optimizePackageImports: ["radix-ui"],
  },
};

export default config;
