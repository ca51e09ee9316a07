"use server";

import { revalidatePath } from "next/cache";
import { served } from "@/lib/server/served-workspace";

export async function dismissRecoveries(): Promise<void> {
  served().recoveries = [];
  revalidatePath("/", "layout");
}
