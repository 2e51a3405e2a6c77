import { ChevronRight, X } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { IconButton } from "./Button";

interface PageProps {
  title: string;
  parent?: { title: string; href: string };
  /** Stands right after the title. */
  detail?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, parent, detail, actions, children }: PageProps) {
  return (
    <div className="page fill scrolls">
      <title>{`${title} · Kontor`}</title>
      <header className="page-header row">
        {parent && (
          <span className="crumb">
            <Link href={parent.href}>{parent.title}</Link>
            <ChevronRight />
          </span>
        )}
        <h1 className="clip">{title}</h1>
        {detail}
        <span className="grow" />
        {actions}
      </header>
      {children}
    </div>
  );
}

interface SidePanelProps {
  title: string;
  narrow?: boolean;
  onClose: () => void;
  children: ReactNode;
}

export function SidePanel({ title, narrow, onClose, children }: SidePanelProps) {
  return (
    <aside
      className={narrow ? "side-panel narrow" : "side-panel"}
      aria-label={title}
      onKeyDown={(event) => {
        if (event.key === "Escape") onClose();
      }}
    >
      <div className="bar">
        <h2 className="grow clip" title={title}>
          {title}
        </h2>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </div>
      <div className="scrolls" tabIndex={0}>
        <div className="stack padded">{children}</div>
      </div>
    </aside>
  );
}

/** Names and values. Those without a value are left out. */
export function Facts({ of, across }: { of: Record<string, ReactNode>; across?: boolean }) {
  return (
    <dl className={across ? "facts across" : "facts"}>
      {Object.entries(of)
        .filter(([, value]) => Boolean(value) || value === 0)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
