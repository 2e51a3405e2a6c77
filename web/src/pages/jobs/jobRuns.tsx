import { History, Play, CircleStop } from "lucide-react";
import { useState } from "react";
import { startJob, stopJob, useJobRun, useJobRuns } from "../../api/jobs";
import { Action, Confirmed } from "../../design/Action";
import { Empty, Loaded } from "../../design/states";
import { RunList, RunLog } from "./runs";

export function StartJob({ job }: { job: string }) {
  return <Action compact icon={Play} label={`Run ${job}`} run={() => startJob(job)} />;
}

export function StopJob({ job, compact }: { job: string; compact?: boolean }) {
  return (
    <Confirmed
      compact={compact}
      icon={CircleStop}
      label={compact ? `Stop ${job}` : "Stop"}
      verb="Stop job"
      run={() => stopJob(job)}
    >
      What is running is cancelled and rolled back. What has succeeded stays.
    </Confirmed>
  );
}

export function JobLog({ job, run }: { job: string; run: number }) {
  return <Loaded query={useJobRun(job, run)}>{(data) => <RunLog run={data} />}</Loaded>;
}

export function JobHistory({ job }: { job: string }) {
  const [chosen, setChosen] = useState<number>();
  return (
    <Loaded query={useJobRuns(job)}>
      {({ runs }) => {
        const shown = runs.find(({ id }) => id === chosen) ?? runs[0];
        if (!shown) return <Empty icon={History} title="It has not run yet" />;
        return (
          <>
            <RunList runs={runs} shown={shown} onChoose={setChosen} />
            <h3>{shown.description || "Log"}</h3>
            <JobLog job={job} run={shown.id} />
          </>
        );
      }}
    </Loaded>
  );
}
