import { History } from "lucide-react";
import { useJobRuns, type JobRun } from "../../api/jobs";
import { changeAddress, useAddress, wholeNumber } from "../../design/address";
import { SidePanel } from "../../design/Page";
import { Empty, Loaded } from "../../design/states";
import { StatusBadge } from "../../design/Status";
import { Table } from "../../design/Table";
import { moment, timeTaken } from "../../text/format";
import { JobLog } from "./jobRuns";

const open = ({ id }: JobRun) => changeAddress({ view: "builds", run: id });

function Description({ build }: { build: JobRun }) {
  return (
    <button type="button" className="as-link plain clip" onClick={() => open(build)}>
      {build.description || `Run ${build.id}`}
    </button>
  );
}

export function LastBuild({ build }: { build: JobRun }) {
  return (
    <span className="row muted" role="status" aria-label="Last run">
      <StatusBadge status={build.status} />
      <Description build={build} />
    </span>
  );
}

export function Builds({ job }: { job: string }) {
  const opened = wholeNumber(useAddress()("run"));
  return (
    <div className="fill side-by-side">
      <div className="fill">
        <Loaded query={useJobRuns(job)}>
          {({ runs }) => (
            <Table
              label="History"
              rows={runs}
              keyOf={({ id }) => id}
              empty={<Empty icon={History} title="The scheduler has not run it yet" />}
              isCurrent={({ id }) => id === opened}
              onPress={open}
              columns={[
                {
                  title: "Status",
                  width: 122,
                  cell: ({ status }) => <StatusBadge status={status} />,
                },
                { title: "Run", cell: (build) => <Description build={build} /> },
                { title: "Started", width: 160, look: "time", cell: ({ start }) => moment(start) },
                { title: "Duration", width: 104, look: "number", cell: timeTaken },
              ]}
            />
          )}
        </Loaded>
      </div>
      {opened > 0 && (
        <SidePanel title={`Run ${opened}`} onClose={() => changeAddress({ run: "" })}>
          <JobLog job={job} run={opened} />
        </SidePanel>
      )}
    </div>
  );
}
