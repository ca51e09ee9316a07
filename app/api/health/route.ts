/** `papayu serve` prints its link once this answers. */
export function GET(): Response {
  return Response.json({ ok: true });
}
