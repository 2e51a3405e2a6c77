import { CalendarClock, Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import {
  deleteSchedule,
  saveSchedule,
  settingsFile,
  type Project,
  type Schedule,
} from "../../api/jobs";
import { Confirmed, Opener } from "../../design/Action";
import { FormDialog } from "../../design/Dialog";
import { Checkbox, TextField } from "../../design/fields";
import { Empty } from "../../design/states";
import { StatusBadge } from "../../design/Status";
import { actionsColumn, Table } from "../../design/Table";
import { moment } from "../../text/format";

interface ScheduleDialogProps {
  project: Project;
  schedule?: Schedule;
  onClose: () => void;
}

function ScheduleDialog({ project, schedule, onClose }: ScheduleDialogProps) {
  const [name, setName] = useState(schedule?.name ?? "");
  const [cron, setCron] = useState(schedule?.cron ?? "0 2 * * *");
  const [tasks, setTasks] = useState(schedule?.select.join(", ") ?? "");
  const [enabled, setEnabled] = useState(schedule?.enabled ?? true);

  async function submit() {
    if (!schedule && project.schedules.some((other) => other.name === name)) {
      throw new Error(`There is already a schedule ${name}.`);
    }
    const select = tasks.split(",").flatMap((each) => each.trim() || []);
    await saveSchedule(project, { name, cron, select, enabled });
  }

  return (
    <FormDialog
      title={schedule ? `Schedule ${name}` : "New schedule"}
      action="Save"
      {...{ submit, onClose }}
    >
      {!schedule && <TextField label="Name" required value={name} onChange={setName} />}
      <TextField
        label="Cron"
        className="input mono"
        hint="Minute, hour, day of the month, month, day of the week."
        required
        value={cron}
        onChange={setCron}
      />
      <TextField
        label="Tasks"
        placeholder="All"
        hint="Tasks or layers, with commas. +name adds its upstream, name+ its downstream."
        value={tasks}
        onChange={setTasks}
      />
      <Checkbox label="Enabled" checked={enabled} onChange={setEnabled} />
    </FormDialog>
  );
}

export function Schedules({ project }: { project: Project }) {
  const actionsOf = (schedule: Schedule) => (
    <>
      <Opener
        compact
        icon={Pencil}
        label={`Change ${schedule.name}`}
        dialog={(close) => <ScheduleDialog {...{ project, schedule }} onClose={close} />}
      />
      <Confirmed
        compact
        icon={Trash2}
        label={`Delete ${schedule.name}`}
        verb="Delete"
        run={() => deleteSchedule(project, schedule.name)}
      >
        It is removed from {settingsFile}.
      </Confirmed>
    </>
  );

  return (
    <>
      <div className="bar">
        <p className="grow muted">
          They are kept in {settingsFile}, and go by {project.timeZone || "the server's time zone"}.
        </p>
        <Opener
          icon={Plus}
          label="New schedule"
          disabled={!project.mayChange}
          dialog={(close) => <ScheduleDialog project={project} onClose={close} />}
        />
      </div>
      <Table
        label="Schedules"
        rows={project.schedules}
        keyOf={({ name }) => name}
        empty={
          <Empty icon={CalendarClock} title="No schedules">
            The project runs only when someone starts it.
          </Empty>
        }
        columns={[
          { title: "Schedule", look: "strong", cell: ({ name }) => name },
          { title: "Cron", look: "mono", cell: ({ cron }) => cron },
          { title: "Tasks", cell: ({ select }) => select.join(", ") || "All" },
          {
            title: "Next run",
            width: 170,
            look: "time",
            cell: ({ enabled, next }) =>
              enabled ? moment(next) : <StatusBadge status="disabled" />,
          },
          project.mayChange && actionsColumn(92, actionsOf),
        ]}
      />
    </>
  );
}
