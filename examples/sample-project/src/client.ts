import config from "../config.json";
import { retry } from "./retry";

export interface Parcel {
  id: string;
  status: "accepted" | "in_transit" | "delivered";
  weightGrams: number;
}

async function get<T>(path: string): Promise<T> {
  const response = await fetch(config.baseUrl + path, {
    headers: { accept: "application/json" },
    signal: AbortSignal.timeout(config.timeoutMs),
  });
  if (!response.ok) {
    throw new Error("Request failed");
  }
  return response.json();
}

export function fetchParcel(id: string): Promise<Parcel> {
  return retry(() => get<Parcel>(`/parcels/${id}`));
}

export function listParcels(page: number): Promise<Parcel[]> {
  return retry(() => get<Parcel[]>(`/parcels?page=${page}&size=${config.pageSize}`));
}
