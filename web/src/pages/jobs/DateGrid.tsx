import { CalendarRange } from "lucide-react";
import { useState, type KeyboardEvent } from "react";
import type { Project, RunGrid } from "../../api/jobs";
import { LayerSwatch } from "../../catalog/labels";
import { changeAddress, useAddress, wholeNumber } from "../../design/address";
import { AddressSearch } from "../../design/AddressSearch";
import { Select } from "../../design/fields";
import { Pager } from "../../design/Pager";
import { Empty } from "../../design/states";
import { StatusIcon, toneOf } from "../../design/Status";
import { neighbours, sourcesFirst } from "../../graph/links";
import { placeAfter } from "../../grid/selection";
import { sentence } from "../../text/format";
import { matches } from "../../text/matching";
import { linksOf } from "./tasks";

const pageSize = 60;

/** By layer, and within one each after its upstream. */
function inOrder({ tasks, layers }: Project) {
  const byName = new Map(tasks.map((task) => [task.name, task]));
  const rank = (layer: string) => (layer ? layers.indexOf(layer) : -1);
  return sourcesFirst([...byName.keys()], neighbours(linksOf(tasks), "upstream"))
    .flatMap((name) => byName.get(name) ?? [])
    .sort((one, other) => rank(one.layer) - rank(other.layer));
}

interface DateGridProps {
  project: Project;
  grid: RunGrid;
  /** How many were asked for. */
  dates: number;
  date: string;
  selected?: string;
}

export function DateGrid({ project, grid, dates, date, selected }: DateGridProps) {
  const address = useAddress();
  const [focus, setFocus] = useState({ row: 0, column: 0 });
  if (grid.dates.length === 0) {
    return (
      <Empty icon={CalendarRange} title="No task has run yet">
        Run the project, or backfill a range of business dates.
      </Empty>
    );
  }

  const offset = wholeNumber(address("offset"));
  const found = inOrder(project).filter(({ name, layer }) => matches(address("q"), name, layer));
  const tasks = found.slice(offset, offset + pageSize);
  const columns = grid.dates.toReversed();
  const runs = new Map(grid.cells.map((run) => [`${run.date}\n${run.task}`, run]));
  const last = { row: tasks.length - 1, column: columns.length - 1 };
  const stop = { row: Math.min(focus.row, last.row), column: Math.min(focus.column, last.column) };

  function onKeyDown(event: KeyboardEvent<HTMLElement>) {
    const to = placeAfter(event, stop, last, 10);
    if (!to) return;
    event.preventDefault();
    event.currentTarget.querySelectorAll("button")[to.row * columns.length + to.column]?.focus();
  }

  function cell(task: string, day: string, row: number, column: number) {
    const status = runs.get(`${day}\n${task}`)?.status ?? "not_run";
    return (
      <td key={day}>
        <button
          type="button"
          className={toneOf(status)}
          title={`${task}, ${day}: ${sentence(status)}`}
          aria-pressed={task === selected && day === date}
          tabIndex={row === stop.row && column === stop.column ? 0 : -1}
          onFocus={() => setFocus({ row, column })}
          onClick={() => changeAddress({ task, date: day })}
        >
          {status !== "not_run" && <StatusIcon status={status} />}
        </button>
      </td>
    );
  }

  return (
    <>
      <div className="bar controls">
        <AddressSearch label="Filter tasks" />
        <Select
          bare
          label="Dates shown"
          value={String(dates)}
          options={["14", "31", "92"].map((each) => [each, `Last ${each} dates`] as const)}
          onChange={(to) => changeAddress({ dates: to })}
        />
      </div>
      <div className="scrolls grow">
        <table
          className="date-grid"
          role="grid"
          aria-label="Tasks by business date"
          onKeyDown={onKeyDown}
        >
          <thead>
            <tr>
              <th>Task</th>
              {columns.map((day) => (
                <th key={day} aria-label={day}>
                  <small>{day.slice(10) ? day.slice(5, 10) : day.slice(0, 4)}</small>
                  {day.slice(11) || day.slice(5)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {tasks.map(({ name, layer }, row) => (
              <tr key={name}>
                <th scope="row">
                  <span className="row" title={name}>
                    <LayerSwatch layer={layer} />
                    <span className="clip">{name}</span>
                  </span>
                </th>
                {columns.map((day, column) => cell(name, day, row, column))}
              </tr>
            ))}
          </tbody>
        </table>
        {tasks.length === 0 && <p className="muted padded">No task matches.</p>}
      </div>
      <Pager
        noun="task"
        total={found.length}
        offset={offset}
        size={pageSize}
        onChange={(to) => changeAddress({ offset: to })}
      />
    </>
  );
}
