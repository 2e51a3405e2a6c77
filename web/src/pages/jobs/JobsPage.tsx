import { CalendarClock, CalendarOff, CalendarPlus, History } from "lucide-react";
import { Link, useLocation } from "wouter";
import { enableJob, isRunning, useJobs, type Job } from "../../api/jobs";
import { Action } from "../../design/Action";
import { changeAddress, useAddress } from "../../design/address";
import { AddressSearch } from "../../design/AddressSearch";
import { IconButton } from "../../design/Button";
import { Page, SidePanel } from "../../design/Page";
import { Empty, Loaded } from "../../design/states";
import { Badge, StatusBadge } from "../../design/Status";
import { actionsColumn, Table } from "../../design/Table";
import { projectLink } from "../../shell/links";
import { moment } from "../../text/format";
import { matches } from "../../text/matching";
import { JobHistory, StartJob, StopJob } from "./jobRuns";

const showHistory = ({ name }: Job) => changeAddress({ job: name });

function JobName({ job }: { job: Job }) {
  return (
    <div className="row">
      {job.project ? (
        <Link href={projectLink(job.name)} className="plain strong clip">
          {job.name}
        </Link>
      ) : (
        <button
          type="button"
          className="as-link plain strong clip"
          onClick={() => showHistory(job)}
        >
          {job.name}
        </button>
      )}
      <Badge>{job.project ? "Project" : "Steps"}</Badge>
    </div>
  );
}

const actionsOf = (job: Job) => (
  <>
    {isRunning(job.lastRun) ? <StopJob compact job={job.name} /> : <StartJob job={job.name} />}
    <Action
      compact
      icon={job.enabled ? CalendarOff : CalendarPlus}
      label={`${job.enabled ? "Disable" : "Enable"} ${job.name}`}
      run={() => enableJob(job.name, !job.enabled)}
    />
    <IconButton icon={History} label={`History of ${job.name}`} onClick={() => showHistory(job)} />
  </>
);

export default function JobsPage() {
  const address = useAddress();
  const [, navigate] = useLocation();
  const opened = address("job");

  return (
    <Page title="Jobs">
      <div className="card fill side-by-side">
        <div className="fill">
          <div className="bar controls">
            <AddressSearch label="Search jobs" />
          </div>
          <Loaded query={useJobs()}>
            {({ jobs }) => (
              <Table
                label="Jobs"
                rows={jobs.filter(({ name, owner }) => matches(address("q"), name, owner))}
                keyOf={({ name }) => name}
                empty={
                  <Empty
                    icon={CalendarClock}
                    title={jobs.length > 0 ? "No job matches" : "No jobs yet"}
                  >
                    kontor job add registers a project, and msdb.dbo.sp_add_job makes a job of
                    steps.
                  </Empty>
                }
                isCurrent={({ name }) => name === opened}
                onPress={(job) =>
                  job.project ? navigate(projectLink(job.name)) : showHistory(job)
                }
                columns={[
                  { title: "Job", cell: (job) => <JobName job={job} /> },
                  {
                    title: "Last run",
                    width: 114,
                    cell: ({ lastRun }) => <StatusBadge status={lastRun?.status ?? "not_run"} />,
                  },
                  !opened && {
                    title: "Started",
                    width: 160,
                    look: "time",
                    cell: (job) => moment(job.lastRun?.start),
                  },
                  !opened && {
                    title: "Schedule",
                    cell: ({ schedule }) => schedule || <span className="muted">None</span>,
                  },
                  {
                    title: "Next run",
                    width: 160,
                    look: "time",
                    cell: ({ enabled, next }) =>
                      enabled ? moment(next) : <StatusBadge status="disabled" />,
                  },
                  !opened && { title: "Owner", width: 80, cell: ({ owner }) => owner },
                  actionsColumn(120, actionsOf),
                ]}
              />
            )}
          </Loaded>
        </div>
        {opened && (
          <SidePanel title={opened} onClose={() => changeAddress({ job: "" })}>
            <JobHistory key={opened} job={opened} />
          </SidePanel>
        )}
      </div>
    </Page>
  );
}
