import { FileCode } from "lucide-react";

import type { Project, RunGrid, Task } from "../../api/jobs";
import { changeAddress } from "../../design/address";
import { Select } from "../../design/fields";
import { Empty } from "../../design/states";
import { StatusBadge, type Status } from "../../design/Status";
import { LaneGraph } from "../../graph/LaneGraph";
import { pathsThrough } from "../../graph/links";
import { cardHeight, NodeCard } from "../../graph/NodeCard";
import { count, timeTaken } from "../../text/format";
import { kindOf, linksOf, TaskIcon } from "./tasks";

interface TaskGraphProps {
  project: Project;
  grid: RunGrid;
  date: string;
  selected?: string;
}

function graphOf(tasks: Task[], hasFailed: (task: Task) => boolean) {
  // A task that has failed comes first, so that it is never folded away.
  const ordered = tasks.toSorted((one, other) => Number(hasFailed(other)) - Number(hasFailed(one)));
  return {
    nodes: ordered.map((task) => ({ ...task, id: task.name, height: cardHeight })),
    links: linksOf(tasks),
  };
}

const select = (task: string) => changeAddress({ task });

export function TaskGraph({ project: { tasks, layers }, grid, date, selected }: TaskGraphProps) {
  const runs = new Map(grid.cells.filter((run) => run.date === date).map((run) => [run.task, run]));
  const statusOf = ({ name, enabled }: Task): Status =>
    runs.get(name)?.status ?? (enabled ? "not_run" : "disabled");

  const hasFailed = (task: Task) => statusOf(task) === "failed";
  const { nodes, links } = graphOf(tasks, hasFailed);

  if (tasks.length === 0) {
    return (
      <Empty icon={FileCode} title="No tasks">
        Each SQL file and package in the project's folder is a task.
      </Empty>
    );
  }

  const paths = selected ? pathsThrough(selected, links) : undefined;
  function show(task: Task) {
    const run = runs.get(task.name);
    return (
      <NodeCard
        icon={<TaskIcon task={task} />}
        name={task.name.slice(task.name.lastIndexOf("/") + 1)}
        title={task.name}
        detail={[kindOf(task), run && timeTaken(run)].filter(Boolean).join(" · ")}
        status={statusOf(task)}
        isSelected={task.name === selected}
        isDimmed={paths && paths.distanceTo(task.name) === undefined}
        onSelect={() => select(task.name)}
      />
    );
  }

  return (
    <>
      <div className="bar">
        {date ? (
          <>
            <span className="muted" aria-hidden>
              Business date
            </span>
            <Select
              bare
              label="Business date"
              value={date}
              options={grid.dates.toReversed()}
              onChange={(to) => changeAddress({ date: to })}
            />
          </>
        ) : (
          <span className="muted">No task has run yet.</span>
        )}
        <span className="grow" />
        {date && !grid.dates.includes(date) ? (
          <span className="muted">
            This is not one of the last dates. Click a task for its runs.
          </span>
        ) : (
          [...Map.groupBy(tasks, statusOf)].map(([status, own]) => (
            <StatusBadge key={status} status={status} prefix={count(own.length)} />
          ))
        )}
      </div>
      <LaneGraph
        label="Tasks"
        noun="task"
        {...{ nodes, links, layers, show, selected }}
        start={tasks.find(hasFailed)?.name}
        isLit={paths?.hasLink}
        onSelect={select}
      />
    </>
  );
}
