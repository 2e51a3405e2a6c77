import { useId, type KeyboardEvent, type ReactNode } from "react";
import { count } from "../text/format";

export interface Tab<T extends string> {
  id: T;
  label: ReactNode;
  count?: number;
}

interface TabsProps<T extends string> {
  label: string;
  tabs: readonly Tab<T>[];
  value: T;
  onChange: (id: T) => void;
  /** Stands in the bar, right after the tabs. */
  after?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Tabs<T extends string>(props: TabsProps<T>) {
  const { label, tabs, value, onChange, after, actions, children } = props;
  const id = useId();
  const current = tabs.findIndex((tab) => tab.id === value);

  function move(event: KeyboardEvent<HTMLElement>) {
    const targets: Record<string, number> = {
      ArrowLeft: current - 1 + tabs.length,
      ArrowRight: current + 1,
      Home: 0,
      End: tabs.length - 1,
    };
    const index = (targets[event.key] ?? NaN) % tabs.length;
    const tab = tabs[index];
    if (!tab) return;
    event.preventDefault();
    onChange(tab.id);
    event.currentTarget.querySelectorAll("button")[index]?.focus();
  }

  return (
    <>
      <div className="tab-bar">
        <div className="tabs" role="tablist" aria-label={label} onKeyDown={move}>
          {tabs.map((tab, index) => (
            <button
              key={tab.id}
              id={`${id}-${index}`}
              type="button"
              role="tab"
              aria-selected={index === current}
              aria-controls={id}
              tabIndex={index === Math.max(current, 0) ? 0 : -1}
              onClick={() => onChange(tab.id)}
            >
              {tab.label}
              {tab.count !== undefined && <span className="count">{count(tab.count)}</span>}
            </button>
          ))}
        </div>
        {after}
        <span className="grow" />
        {actions}
      </div>
      <div className="fill" id={id} role="tabpanel" aria-labelledby={`${id}-${current}`}>
        {children}
      </div>
    </>
  );
}
