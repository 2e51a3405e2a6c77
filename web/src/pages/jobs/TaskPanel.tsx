import { CalendarRange, Package, Pencil, Play, RotateCw } from "lucide-react";
import { useEffect, useState } from "react";
import { Link } from "wouter";
import { withQuery } from "../../api/client";
import {
  useTaskRun,
  useTaskRuns,
  type Project,
  type TableRef,
  type Task,
  type TaskRun,
} from "../../api/jobs";
import { Opener } from "../../design/Action";
import { changeAddress } from "../../design/address";
import { Button, LinkButton } from "../../design/Button";
import { Facts, SidePanel } from "../../design/Page";
import { Loaded } from "../../design/states";
import { tableLink } from "../../shell/links";
import { counted } from "../../text/format";
import { BuildDialog } from "./BuildDialog";
import { RunList, RunLog } from "./runs";
import { kindOf } from "./tasks";

interface TaskPanelProps {
  project: Project;
  task: Task;
  /** "" if the project has never run. */
  date: string;
  /** As the grid knows it, which is asked more often. */
  latest?: TaskRun;
}

function TaskLog({ project, run }: { project: string; run: number }) {
  return <Loaded query={useTaskRun(project, run)}>{(data) => <RunLog run={data} />}</Loaded>;
}

function Runs({ project, task, date, latest }: TaskPanelProps) {
  const query = useTaskRuns(project.name, task.name, date);
  const [chosen, setChosen] = useState<number>();
  const { refetch } = query;
  useEffect(() => void refetch({ cancelRefetch: false }), [refetch, latest]);
  return (
    <Loaded query={query}>
      {({ runs }) => {
        const shown = runs.find(({ id }) => id === chosen) ?? runs[0];
        if (!shown) return <p className="muted">It has not run{date && ` for ${date}`}.</p>;
        return (
          <>
            <div className="row">
              <h3 className="grow">Runs for {date}</h3>
              {shown.status === "succeeded" && (
                <span className="muted">{counted(shown.rows, "row")}</span>
              )}
            </div>
            <RunList runs={runs} shown={shown} onChoose={setChosen} />
            <TaskLog project={project.name} run={shown.id} />
          </>
        );
      }}
    </Loaded>
  );
}

const tableList = (tables: TableRef[]) =>
  tables.length > 0 &&
  tables.map(({ name, id }) => (
    <div key={name}>{id === null ? name : <Link href={tableLink(id)}>{name}</Link>}</div>
  ));

const taskList = (names: string[]) =>
  names.length > 0 &&
  names.map((task) => (
    <div key={task}>
      <button type="button" className="as-link" onClick={() => changeAddress({ task })}>
        {task}
      </button>
    </div>
  ));

export function TaskPanel(props: TaskPanelProps) {
  const { project, task, date, latest } = props;
  const downstream = project.tasks.filter(({ upstream }) => upstream.includes(task.name));
  return (
    <SidePanel title={task.name} onClose={() => changeAddress({ task: "" })}>
      <div className="row wrap">
        <Opener
          icon={latest ? RotateCw : Play}
          label={latest ? "Rerun" : "Run task"}
          dialog={(close) => (
            <BuildDialog
              {...{ project, task, date }}
              force={latest?.status === "succeeded"}
              onClose={close}
            />
          )}
        />
        <Opener
          icon={CalendarRange}
          label="Backfill task"
          dialog={(close) => <BuildDialog {...{ project, task }} onClose={close} />}
        />
        {task.kind === "package" ? (
          <LinkButton href={withQuery("/packages", { q: task.file })} icon={Package}>
            Runs
          </LinkButton>
        ) : (
          <Button
            icon={Pencil}
            onClick={() => changeAddress({ view: "files", file: task.file }, { step: true })}
          >
            Edit
          </Button>
        )}
      </div>
      <Runs {...props} />
      <Facts
        of={{
          Kind: kindOf(task),
          File: task.file,
          Reads: tableList(task.reads),
          Writes: tableList(task.writes),
          Checks:
            task.checks.length > 0 && task.checks.map((check) => <div key={check}>{check}</div>),
          After: taskList(task.upstream),
          Before: taskList(downstream.map(({ name }) => name)),
          "Its dates": task.dependsOnPast && "Each waits for the one before",
        }}
      />
    </SidePanel>
  );
}
