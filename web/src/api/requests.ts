import { at, pace, send, useGet, withQuery } from "./client";
import type { Time } from "./values";

export const requestStatuses = ["running", "queued", "succeeded", "failed", "cancelled"] as const;

export interface Request {
  id: number;
  session: number;
  login: string;
  database: string;
  application: string;
  status: (typeof requestStatuses)[number];
  start: Time;
  end: Time | null;
  elapsedMs: number;
  resourceClass: string;
  label: string;
  command: string;
  error: { number: number; message: string } | null;
  load: { files: number; bytes: number; bytesRead: number; rowsRejected: number } | null;
}

interface LoadedFile {
  name: string;
  bytes: number;
  bytesRead: number;
  status: "pending" | "processing" | "done" | "failed" | "aborted";
}

interface Reject {
  file: string;
  line: number;
  column: string;
  value: string;
  reason: string;
}

export const isActive = ({ status }: Request) => status === "running" || status === "queued";

type Filter = Record<"status" | "q", string> & Record<"offset" | "limit", number>;

export const useRequests = (filter: Filter & { loads: boolean }) =>
  useGet<{ total: number; requests: Request[] }>(withQuery("/requests", filter), {
    steady: true,
    every: (data) => pace(data?.requests.some(isActive)),
  });

export const useRequest = (id: string) =>
  useGet<Request & { files: LoadedFile[] }>(at`/requests/${id}`, {
    every: (request) => (request && isActive(request) ? pace(true) : false),
  });

export const useRejects = (id: number, offset: number, limit: number) =>
  useGet<{ total: number; rejects: Reject[] }>(
    withQuery(at`/requests/${id}/rejects`, { offset, limit }),
    { steady: true },
  );

export const cancelRequest = (id: number) => send("POST", at`/requests/${id}/cancel`);
