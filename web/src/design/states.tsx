import {
  CircleAlert,
  CircleCheck,
  Info,
  LoaderCircle,
  TriangleAlert,
  type LucideIcon,
} from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./Button";

export type Tone = "good" | "bad" | "warn" | "busy" | "neutral";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon: Icon, title, children, action }: EmptyProps) {
  return (
    <div className="placeholder neutral">
      <Icon />
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

export function Loading({ children = "Loading…" }: { children?: ReactNode }) {
  return (
    <div className="placeholder loading" role="status">
      <span className="row">
        <LoaderCircle className="spins" />
        {children}
      </span>
    </div>
  );
}

export function Failure({ error, retry }: { error: Error; retry: () => unknown }) {
  return (
    <div className="placeholder bad" role="alert">
      <CircleAlert />
      <h2>This could not be shown</h2>
      <p className="prose">{error.message}</p>
      <Button onClick={() => void retry()}>Try again</Button>
    </div>
  );
}

interface LoadedProps<T> {
  query: { data: T | undefined; error: Error | null; refetch: () => unknown };
  children: (data: T) => ReactNode;
}

/** What a query gave, or else that it is loading or why it failed. */
export function Loaded<T>({ query, children }: LoadedProps<T>) {
  if (query.error) return <Failure error={query.error} retry={query.refetch} />;
  return query.data === undefined ? <Loading /> : children(query.data);
}

const noticeIcons = {
  good: CircleCheck,
  bad: CircleAlert,
  warn: TriangleAlert,
  busy: Info,
  neutral: Info,
};

export function Notice({ tone, children }: { tone: Tone; children: ReactNode }) {
  const Icon = noticeIcons[tone];
  return (
    <div className={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <Icon />
      <div className="grow prose">{children}</div>
    </div>
  );
}

export function ErrorNotice({ error }: { error: Error | null | undefined }) {
  return error && <Notice tone="bad">{error.message}</Notice>;
}
