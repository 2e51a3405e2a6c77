import {
  Ban,
  Check,
  Clock,
  LoaderCircle,
  Minus,
  Pause,
  Square,
  TriangleAlert,
  X,
  type LucideIcon,
} from "lucide-react";
import type { ReactNode } from "react";
import { sentence } from "../text/format";
import type { Tone } from "./states";

// Each has a shape of its own as well as a colour.
const looks = {
  succeeded: ["good", Check],
  completed: ["good", Check],
  done: ["good", Check],
  passed: ["good", Check],
  enabled: ["good", Check],
  online: ["good", Check],
  running: ["busy", LoaderCircle],
  processing: ["busy", LoaderCircle],
  queued: ["neutral", Clock],
  pending: ["neutral", Clock],
  failed: ["bad", X],
  blocked: ["warn", Ban],
  warned: ["warn", TriangleAlert],
  interrupted: ["warn", TriangleAlert],
  paused: ["warn", Pause],
  cancelled: ["neutral", Square],
  aborted: ["neutral", Square],
  disabled: ["neutral", Ban],
  idle: ["neutral", Minus],
  not_run: ["neutral", Minus],
} satisfies Record<string, [Tone, LucideIcon]>;

export type Status = keyof typeof looks;

export const toneOf = (status: Status): Tone => looks[status][0];

export function StatusIcon({ status }: { status: Status }) {
  const [tone, Icon] = looks[status];
  return <Icon className={tone === "busy" ? "spins" : undefined} />;
}

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  return <span className={`badge ${tone}`}>{children}</span>;
}

export function StatusBadge({ status, prefix }: { status: Status; prefix?: string }) {
  return (
    <Badge tone={toneOf(status)}>
      <StatusIcon status={status} />
      {prefix ? `${prefix} ${sentence(status).toLowerCase()}` : sentence(status)}
    </Badge>
  );
}
