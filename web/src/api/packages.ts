import { at, pace, useGet } from "./client";
import { isRunning } from "./jobs";
import type { Time } from "./values";

type Status = "running" | "succeeded" | "failed" | "completed" | "cancelled" | "interrupted";

export interface PackageRun {
  id: number;
  package: string;
  file: string;
  login: string;
  status: Status;
  start: Time;
  end: Time | null;
}

/** Where the designer put something, from the corner of its container. */
export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Constraint {
  from: string;
  to: string;
  on: "success" | "failure" | "completion" | "expression";
  expression: string;
  isOr: boolean;
}

export interface Component {
  name: string;
  kind: string;
  box: Box | null;
  failed: boolean;
  error: string;
}

export interface Flow {
  components: Component[];
  paths: { from: string; to: string; output: string; isError: boolean; rows: number | null }[];
}

export interface Executable {
  path: string;
  name: string;
  kind: string;
  disabled: boolean;
  box: Box | null;
  status: Status | null;
  runs: number;
  elapsedMs: number;
  error: string;
  children: Executable[];
  handlers: Executable[];
  constraints: Constraint[];
  flow: Flow | null;
}

export interface PackageDetails extends PackageRun {
  root: Executable;
  note: string;
  messages: { time: Time; source: string; event: string; number: number; text: string }[];
}

export const usePackageRuns = () =>
  useGet<{ runs: PackageRun[] }>("/package-runs", {
    every: (data) => pace(data?.runs.some(isRunning)),
  });

export const usePackageRun = (id: string) =>
  useGet<PackageDetails>(at`/package-runs/${id}`, { every: (run) => isRunning(run) && pace(true) });
