// The one way to the server. docs/api.md describes what lies behind it.
import { keepPreviousData, MutationCache, QueryClient, useQuery } from "@tanstack/react-query";
import type { Problem } from "./values";

export class ApiError extends Error {
  constructor(
    /** 0 if the server gave no answer. */
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const hasStatus = (error: unknown, status: number) =>
  error instanceof ApiError && error.status === status;

export interface Me {
  login: string;
  token: string;
  database: string;
  isAdministrator: boolean;
  version: string;
}

export const queries: QueryClient = new QueryClient({
  // The server is often this machine, so the browser's idea of being offline says nothing.
  defaultOptions: {
    queries: { retry: false, networkMode: "always" },
    mutations: { networkMode: "always", gcTime: 0 },
  },
  // Any change may show on any page, and only what is on the screen is asked for again.
  mutationCache: new MutationCache({ onSettled: () => void queries.invalidateQueries() }),
});

/** Holds Me, or null when no one is signed in. */
export const sessionKey = ["session"];

const tokenHeader = "X-Kontor-Token";
const token = () => queries.getQueryData<Me | null>(sessionKey)?.token ?? "";

/** A path under /api whose values are percent-encoded: at`/logins/${name}`. */
export const at = (texts: TemplateStringsArray, ...values: (string | number)[]) =>
  String.raw({ raw: texts }, ...values.map(encodeURIComponent));

export type Parameters = Record<string, string | number | boolean | null | undefined>;

/** Parameters without a value are left out. */
export function withQuery(path: string, parameters: Parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value);
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return given.length === 0 ? path : `${path}?${query.toString()}`;
}

const unreachable = () => new ApiError(0, "The server does not answer. Is kontor serve running?");

function refusal(status: number, body: string) {
  if (status === 401) queries.setQueryData(sessionKey, null);
  try {
    return new ApiError(status, (JSON.parse(body) as { error: Problem }).error.message);
  } catch {
    return new ApiError(status, `The server answered with status ${status}.`);
  }
}

async function exchange<T>(path: string, init: RequestInit): Promise<T> {
  const response = await fetch(`/api${path}`, init).catch(() => Promise.reject(unreachable()));
  if (!response.ok) throw refusal(response.status, await response.text());
  return (await response.json()) as T;
}

export const get = <T>(path: string, signal?: AbortSignal) => exchange<T>(path, { signal });

type Method = "POST" | "PUT" | "PATCH" | "DELETE";

export const send = <T>(method: Method, path: string, body: object = {}, init?: RequestInit) =>
  exchange<T>(path, {
    ...init,
    method,
    headers: { "Content-Type": "application/json", [tokenHeader]: token() },
    body: JSON.stringify(body),
  });

/** Frees something that the server would otherwise let expire, even as the page closes. */
export function release(path: string) {
  send("DELETE", path, {}, { keepalive: true }).catch(() => undefined);
}

/** Not fetch, which tells nothing of an upload's progress. */
export function upload<T>(
  path: string,
  file: File,
  onProgress: (bytesSent: number) => void,
  signal: AbortSignal,
) {
  return new Promise<T>((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", `/api${path}`);
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.setRequestHeader(tokenHeader, token());
    request.upload.onprogress = (event) => onProgress(event.loaded);
    request.onloadend = () => {
      if (request.status === 200) resolve(JSON.parse(request.responseText) as T);
      else if (request.status === 0) reject(unreachable());
      else reject(refusal(request.status, request.responseText));
    };
    signal.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}

interface GetOptions<T> {
  enabled?: boolean;
  /** Milliseconds until it is asked for again, or false for never. */
  every?: (data: T | undefined) => number | false;
  /** Keeps the last answer on the screen while that for another path is on its way. */
  steady?: boolean;
  /** It runs a query in the warehouse, which coming back to the window should not repeat. */
  costly?: boolean;
}

export function useGet<T>(path: string, { enabled, every, steady, costly }: GetOptions<T> = {}) {
  return useQuery<T>({
    queryKey: [path],
    queryFn: ({ signal }) => get<T>(path, signal),
    enabled,
    refetchOnWindowFocus: !costly,
    refetchInterval: every && ((query) => every(query.state.data)),
    placeholderData: steady ? keepPreviousData : undefined,
  });
}

/** For `every`: often while something runs, and now and then otherwise. */
export const pace = (isRunning: boolean | undefined) => (isRunning ? 700 : 4000);
