import { useQuery } from "@tanstack/react-query";
import { at, release, send, upload } from "./client";
import type { Tab } from "./tabs";
import type { Cell } from "./values";

export interface Upload {
  id: string;
  name: string;
  bytes: number;
}

export interface Hints {
  separator?: string;
  quote?: string;
  encoding?: string;
  sheet?: string;
  /** 0 for none. */
  headerRow?: number;
  firstRow?: number;
  lastRow?: number;
  dateOrder?: "dmy" | "mdy" | "ymd";
  decimal?: "point" | "comma";
  nulls?: string[];
  keepEmptyRows?: boolean;
}

export interface Suggestion {
  table: string;
  columns: { name: string; type: string }[];
  remarks: string[];
  sample: Cell[][];
}

export interface Import {
  hints: Hints;
  database: string;
  schema: string;
  table: string;
  columns: { name: string; type: string; skip: boolean }[];
  maxRejects: number;
}

export const maxUploadBytes = 2 * 1024 ** 3;

export const uploadFile = (file: File, onProgress: (bytes: number) => void, signal: AbortSignal) =>
  upload<Upload>(at`/uploads?name=${file.name}`, file, onProgress, signal);

export const deleteUpload = (id: string) => release(at`/uploads/${id}`);

export const useSuggestion = (id: string, hints: Hints) =>
  useQuery({
    queryKey: ["suggestion", id, hints],
    queryFn: ({ signal }) =>
      send<Suggestion>("POST", at`/uploads/${id}/suggestion`, { hints }, { signal }),
    staleTime: "static",
  });

export const startImport = (id: string, settings: Import) =>
  send<Tab>("POST", at`/uploads/${id}/load`, settings);
