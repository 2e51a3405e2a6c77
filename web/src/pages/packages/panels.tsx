import { Workflow } from "lucide-react";
import type { Component, Constraint, Executable, Flow } from "../../api/packages";
import { Button } from "../../design/Button";
import { Facts, SidePanel } from "../../design/Page";
import { Notice } from "../../design/states";
import { StatusBadge } from "../../design/Status";
import { counted, duration } from "../../text/format";
import { statusOf } from "./executables";
import { describeKind } from "./kinds";

interface TaskPanelProps {
  task: Executable;
  all: Executable[];
  onOpen: () => void;
  onClose: () => void;
}

export function TaskPanel({ task, all, onOpen, onClose }: TaskPanelProps) {
  const waits = all.flatMap((each) => each.constraints).filter(({ to }) => to === task.path);
  const nameOf = ({ from }: Constraint) => all.find(({ path }) => path === from)?.name ?? from;
  return (
    <SidePanel title={task.name} onClose={onClose}>
      {task.error && <Notice tone="bad">{task.error}</Notice>}
      <Facts
        of={{
          Kind: describeKind(task.kind).title,
          Status: <StatusBadge status={statusOf(task)} />,
          Runs: task.runs > 1 && task.runs,
          Duration: task.status && duration(task.elapsedMs),
        }}
      />
      {task.flow && (
        <Button icon={Workflow} onClick={onOpen}>
          Open the data flow
        </Button>
      )}
      {waits.length > 0 && (
        <section>
          <h3>Waits for {waits.some(({ isOr }) => isOr) && "any of"}</h3>
          <ul className="link-list">
            {waits.map((constraint, index) => (
              <li key={index} className="prose">
                {nameOf(constraint)} <span className="muted">on {constraint.on}</span>
                {constraint.expression && <pre className="text-block">{constraint.expression}</pre>}
              </li>
            ))}
          </ul>
        </section>
      )}
    </SidePanel>
  );
}

interface ComponentPanelProps {
  component: Component;
  flow: Flow;
  onClose: () => void;
}

export function ComponentPanel({ component, flow, onClose }: ComponentPanelProps) {
  function paths(title: string, own: "from" | "to", other: "from" | "to") {
    const found = flow.paths.filter((path) => path[own] === component.name);
    if (found.length === 0) return null;
    return (
      <section>
        <h3>{title}</h3>
        <ul className="link-list">
          {found.map((path, index) => (
            <li key={index} className="row">
              <span
                className={path.isError ? "grow clip bad-text" : "grow clip"}
                title={path.output}
              >
                {path[other]}
                {path.isError && " (errors)"}
              </span>
              <span className="muted">
                {path.rows === null ? "Not counted" : counted(path.rows, "row")}
              </span>
            </li>
          ))}
        </ul>
      </section>
    );
  }
  return (
    <SidePanel title={component.name} onClose={onClose}>
      {component.error && <Notice tone="bad">{component.error}</Notice>}
      <Facts of={{ Kind: describeKind(component.kind).title }} />
      {paths("From", "to", "from")}
      {paths("To", "from", "to")}
    </SidePanel>
  );
}
