import { experimentsVersion } from "@/app/server/page-version";

export const dynamic = "force-dynamic";

export function GET(): Response {
  return new Response(experimentsVersion().drawn);
}
