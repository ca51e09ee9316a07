import type { Parcel } from "./client";

export function formatWeight(parcel: Parcel | null): string {
  if (!parcel) {
    return "";
  }
  return `${(parcel.weightGrams / 1000).toFixed(1)} kg`;
}

export function formatStatus(parcel: Parcel | null): string {
  if (!parcel) {
    return "";
  }
  return parcel.status.replace("_", " ");
}

export function formatLabel(parcel: Parcel): string {
  const id = parcel.id.toUpperCase();
  const status = formatStatus(parcel);
  const weight = formatWeight(parcel);
  return [id, status, weight].join(" | ");
}
