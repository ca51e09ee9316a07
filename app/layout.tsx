import type { Metadata } from "next";
import { cookies } from "next/headers";
import { NuqsAdapter } from "nuqs/adapters/next/app";
import type { ReactNode } from "react";
import { Banners } from "./components/frame/banners";
import { ServerWatch } from "./components/frame/server-watch";
import { THEME_COOKIE, themeOf } from "./components/frame/theme";
import { TopBar } from "./components/frame/top-bar";
import { DisabledUntilLive } from "./components/frame/until-live";
import { RunningElsewhere } from "./experiments/running-elsewhere";
import "./globals.css";

export const metadata: Metadata = {
  title: { default: "papayu", template: "%s · papayu" },
};

// Every page shows the workspace as it is now; none can be rendered at build time.
export const dynamic = "force-dynamic";

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const theme = themeOf((await cookies()).get(THEME_COOKIE)?.value);
  return (
    <html lang="en" data-theme={theme}>
      <head>
        {/* Not metadata, which is missing for a moment at each navigation; nor app/icon.svg, which Next would cache in the package. */}
        <link rel="icon" href="/icon.svg" />
      </head>
      <body className="flex min-h-dvh flex-col bg-canvas font-sans text-sm text-ink antialiased">
        <NuqsAdapter>
          <DisabledUntilLive>
            <TopBar theme={theme} />
            <ServerWatch />
            <main id="content" tabIndex={-1} className="flex min-w-0 flex-1 flex-col outline-none">
              <Banners />
              <RunningElsewhere />
              {children}
            </main>
          </DisabledUntilLive>
        </NuqsAdapter>
      </body>
    </html>
  );
}
