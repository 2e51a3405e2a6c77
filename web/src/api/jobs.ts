import { at, pace, send, useGet, withQuery } from "./client";
import type { Dialect, Time } from "./values";

export interface TableRef {
  name: string;
  id: number | null;
}

export interface Task {
  name: string;
  kind: "sql" | "package" | "load" | "dimension";
  file: string;
  dialect: Dialect;
  layer: string;
  enabled: boolean;
  dependsOnPast: boolean;
  upstream: string[];
  reads: TableRef[];
  writes: TableRef[];
  checks: string[];
}

export interface Schedule {
  name: string;
  cron: string;
  select: string[];
  enabled: boolean;
  next: Time | null;
}

export interface Project {
  name: string;
  folder: string;
  owner: string;
  timeZone: string;
  layers: string[];
  tasks: Task[];
  schedules: Schedule[];
  settingsVersion: string;
  mayChange: boolean;
  problem: string | null;
}

export interface TaskRun {
  id: number;
  task: string;
  date: string;
  login: string;
  start: Time;
  end: Time | null;
  status: "running" | "succeeded" | "failed" | "cancelled" | "blocked";
  rows: number;
  error: string;
}

export interface JobRun {
  id: number;
  job: string;
  description: string;
  start: Time;
  end: Time | null;
  status: "running" | "succeeded" | "failed" | "cancelled";
  error: string;
}

export interface Job {
  name: string;
  owner: string;
  project: string;
  enabled: boolean;
  schedule: string;
  next: Time | null;
  lastRun: JobRun | null;
}

export interface RunGrid {
  dates: string[];
  cells: TaskRun[];
  builds: JobRun[];
}

export interface Build {
  from?: string;
  to?: string;
  select?: string[];
  force?: boolean;
  appendAgain?: boolean;
  parallel?: number;
  parallelDates?: number;
}

export interface ProjectFile {
  path: string;
  text: string;
  version: string;
}

export const settingsFile = "kontor.yml";

export const isRunning = (run: { status: string } | null | undefined) => run?.status === "running";

const whileRunning = (run: { status: string } | undefined) => isRunning(run) && pace(true);

export const useProject = (name: string) => useGet<Project>(at`/projects/${name}`);

export const useRunGrid = (project: string, dates: number) =>
  useGet<RunGrid>(at`/projects/${project}/grid?dates=${dates}`, {
    steady: true,
    every: (grid) => pace(grid?.builds.some(isRunning)),
  });

export const useTaskRuns = (project: string, task: string, date: string) =>
  useGet<{ runs: TaskRun[] }>(withQuery(at`/projects/${project}/runs`, { task, date }), {
    every: (data) => pace(data?.runs.some(isRunning)),
  });

export const useTaskRun = (project: string, id: number) =>
  useGet<TaskRun & { log: string }>(at`/projects/${project}/runs/${id}`, { every: whileRunning });

export const startBuild = (project: string, build: Build) =>
  send("POST", at`/projects/${project}/build`, build);

export const projectFilePath = (project: string, path: string) =>
  at`/projects/${project}/file?path=${path}`;

export const useProjectFile = (project: string, path: string) =>
  useGet<ProjectFile>(projectFilePath(project, path));

export const saveProjectFile = (project: string, file: ProjectFile) =>
  send<ProjectFile>("PUT", at`/projects/${project}/file`, file);

export const saveSchedule = (project: Project, { name, ...schedule }: Omit<Schedule, "next">) =>
  send("PUT", at`/projects/${project.name}/schedules/${name}`, {
    ...schedule,
    version: project.settingsVersion,
  });

export const deleteSchedule = (project: Project, name: string) =>
  send("DELETE", at`/projects/${project.name}/schedules/${name}`, {
    version: project.settingsVersion,
  });

export const useJobs = () =>
  useGet<{ jobs: Job[] }>("/jobs", {
    every: (data) => pace(data?.jobs.some((job) => isRunning(job.lastRun))),
  });

export const startJob = (name: string) => send("POST", at`/jobs/${name}/start`);

export const useJobRuns = (name: string) =>
  useGet<{ runs: JobRun[] }>(at`/jobs/${name}/runs`, {
    every: (data) => pace(data?.runs.some(isRunning)),
  });

export const useJobRun = (name: string, id: number) =>
  useGet<JobRun & { log: string }>(at`/jobs/${name}/runs/${id}`, { every: whileRunning });

export const stopJob = (name: string) => send("POST", at`/jobs/${name}/stop`);

export const enableJob = (name: string, enabled: boolean) =>
  send("PATCH", at`/jobs/${name}`, { enabled });
