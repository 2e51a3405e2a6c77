import { useState } from "react";
import { startBuild, type Project, type Task } from "../../api/jobs";
import { FormDialog } from "../../design/Dialog";
import { Checkbox, Select, TextField } from "../../design/fields";

interface BuildDialogProps {
  project: Project;
  /** Without one, all tasks. */
  task?: Task;
  /** The one business date to run, where "" is the present one. Without it, asks for a range. */
  date?: string;
  force?: boolean;
  onClose: () => void;
}

const scopes = [
  ["*", "This task alone"],
  ["*+", "This task and all downstream"],
  ["+*", "This task and all upstream"],
  ["+*+", "This task, upstream and downstream"],
] as const;

export function BuildDialog({ project, task, date, onClose, ...initial }: BuildDialogProps) {
  const isBackfill = date === undefined;
  const [from, setFrom] = useState(date ?? "");
  const [to, setTo] = useState(date ?? "");
  const [scope, setScope] = useState<(typeof scopes)[number][0]>("*");
  const [parallelDates, setParallelDates] = useState("1");
  const [force, setForce] = useState(initial.force ?? false);
  const [appendAgain, setAppendAgain] = useState(false);

  const submit = () =>
    startBuild(project.name, {
      from: from || undefined,
      to: to || undefined,
      select: task && [scope.split("*").join(task.name)],
      force,
      appendAgain: force && appendAgain,
      parallelDates: Number(parallelDates),
    });

  const subject = task?.name ?? project.name;
  return (
    <FormDialog
      title={isBackfill ? `Backfill ${subject}` : `Run ${subject}${date && ` for ${date}`}`}
      action="Start"
      {...{ submit, onClose }}
    >
      {isBackfill && (
        <>
          <div className="fields">
            <TextField
              label="First business date"
              type="date"
              required
              value={from}
              onChange={setFrom}
            />
            <TextField
              label="Last business date"
              type="date"
              required
              min={from}
              value={to}
              onChange={setTo}
            />
          </div>
          <TextField
            label="Dates at a time"
            hint="A task that depends on its own past still runs in order."
            type="number"
            min={1}
            max={64}
            required
            value={parallelDates}
            onChange={setParallelDates}
          />
        </>
      )}
      {task && <Select label="Tasks" value={scope} options={scopes} onChange={setScope} />}
      <Checkbox label="Run again what has already succeeded" checked={force} onChange={setForce} />
      {force && (
        <Checkbox
          label="Also tasks that only append, which adds their rows twice"
          checked={appendAgain}
          onChange={setAppendAgain}
        />
      )}
    </FormDialog>
  );
}
