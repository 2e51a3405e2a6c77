// What the runs of jobs and of tasks share.
import type { JobRun, TaskRun } from "../../api/jobs";
import { Notice } from "../../design/states";
import { StatusBadge } from "../../design/Status";
import { moment, timeTaken } from "../../text/format";
import "./jobs.css";

type Run = JobRun | TaskRun;

interface RunListProps {
  runs: Run[];
  shown: Run;
  onChoose: (id: number) => void;
}

export function RunList({ runs, shown, onChoose }: RunListProps) {
  return (
    <div className="run-list scrolls" role="group" aria-label="Runs">
      {runs.map((run) => (
        <button
          key={run.id}
          type="button"
          className="choice row"
          aria-pressed={run.id === shown.id}
          onClick={() => onChoose(run.id)}
        >
          <span className="clip">{moment(run.start)}</span>
          <span className="grow clip muted">{timeTaken(run)}</span>
          <StatusBadge status={run.status} />
        </button>
      ))}
    </div>
  );
}

export function RunLog({ run: { error, log, status } }: { run: Run & { log: string } }) {
  return (
    <>
      {error && <Notice tone={status === "failed" ? "bad" : "warn"}>{error}</Notice>}
      {log ? (
        <pre className="text-block" role="log" aria-label="Log">
          {log}
        </pre>
      ) : (
        <p className="muted">The log is empty.</p>
      )}
    </>
  );
}
