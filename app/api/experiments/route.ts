import { experimentsVersion } from "@/app/experiments/version";

export const dynamic = "force-dynamic";

export function GET(): Response {
  return new Response(experimentsVersion().drawn);
}
