import { CalendarRange, Play } from "lucide-react";
import { isRunning, startBuild, useProject, useRunGrid, type Project } from "../../api/jobs";
import { Action, Opener } from "../../design/Action";
import { changeAddress, oneOf, useAddress, wholeNumber } from "../../design/address";
import { Page } from "../../design/Page";
import { Loaded, Notice } from "../../design/states";
import { Tabs } from "../../design/Tabs";
import { BuildDialog } from "./BuildDialog";
import { Builds, LastBuild } from "./Builds";
import { DateGrid } from "./DateGrid";
import { Files } from "./Files";
import { StopJob } from "./jobRuns";
import { Schedules } from "./Schedules";
import { TaskGraph } from "./TaskGraph";
import { TaskPanel } from "./TaskPanel";

const parent = { title: "Jobs", href: "/jobs" };
const usualDates = 14;

function Details({ project }: { project: Project }) {
  const address = useAddress();
  const view = oneOf(address("view"), ["graph", "dates", "builds", "schedules", "files"]);
  const dates = wholeNumber(address("dates")) || usualDates;
  const grid = useRunGrid(project.name, dates);
  const build = grid.data?.builds.find(isRunning) ?? grid.data?.builds[0];
  const date = address("date") || (grid.data?.dates.at(-1) ?? "");
  const task = project.tasks.find(({ name }) => name === address("task"));

  const actions = isRunning(build) ? (
    <StopJob job={project.name} />
  ) : (
    <>
      <Opener
        icon={CalendarRange}
        label="Backfill"
        dialog={(close) => <BuildDialog project={project} onClose={close} />}
      />
      <Action look="primary" icon={Play} label="Run" run={() => startBuild(project.name, {})} />
    </>
  );

  function content() {
    if (view === "schedules") return <Schedules project={project} />;
    if (view === "files") return <Files project={project} />;
    if (view === "builds") return <Builds job={project.name} />;
    return (
      <div className="fill side-by-side">
        <div className="fill">
          <Loaded query={grid}>
            {(data) =>
              view === "graph" ? (
                <TaskGraph {...{ project, date }} grid={data} selected={task?.name} />
              ) : (
                <DateGrid {...{ project, date, dates }} grid={data} selected={task?.name} />
              )
            }
          </Loaded>
        </div>
        {task && (
          <TaskPanel
            key={`${task.name} ${date}`}
            {...{ project, task, date }}
            latest={grid.data?.cells.find((cell) => cell.task === task.name && cell.date === date)}
          />
        )}
      </div>
    );
  }

  return (
    <Page
      title={project.name}
      parent={parent}
      detail={build && <LastBuild build={build} />}
      actions={actions}
    >
      {project.problem && <Notice tone="bad">{project.problem}</Notice>}
      {build?.status === "failed" && build.error && <Notice tone="bad">{build.error}</Notice>}
      <div className="card fill">
        <Tabs
          label="Project"
          tabs={[
            { id: "graph", label: "Graph", count: project.tasks.length },
            { id: "dates", label: "By date" },
            { id: "builds", label: "History" },
            { id: "schedules", label: "Schedules", count: project.schedules.length || undefined },
            { id: "files", label: "Files" },
          ]}
          value={view}
          onChange={(id) => changeAddress({ view: id })}
        >
          {content()}
        </Tabs>
      </div>
    </Page>
  );
}

export default function ProjectPage() {
  const name = useAddress()("name");
  const project = useProject(name);
  if (project.data && !project.error) return <Details key={name} project={project.data} />;
  return (
    <Page title={name || "Project"} parent={parent}>
      <Loaded query={project}>{() => null}</Loaded>
    </Page>
  );
}
