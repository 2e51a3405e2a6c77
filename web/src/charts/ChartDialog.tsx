import { useId, useState } from "react";
import { useCharts, type Chart } from "../api/charts";
import { FormDialog } from "../design/Dialog";
import { TextField } from "../design/fields";

export const defaultDashboard = "Overview";

type Placing = Pick<Chart, "title" | "dashboard" | "position">;

interface ChartDialogProps {
  title: string;
  initial: Partial<Placing>;
  save: (placing: Placing) => Promise<unknown>;
  onClose: () => void;
}

/** Asks for a chart's title and its dashboard, at whose end a newcomer goes. */
export function ChartDialog({ initial, save, ...rest }: ChartDialogProps) {
  const charts = useCharts().data?.charts ?? [];
  const [title, setTitle] = useState(initial.title ?? "");
  const [dashboard, setDashboard] = useState(initial.dashboard ?? defaultDashboard);
  const list = useId();

  const kept = dashboard === initial.dashboard ? initial.position : undefined;
  const position = kept ?? Math.max(0, ...charts.map((chart) => chart.position + 1));

  return (
    <FormDialog {...rest} action="Save" submit={() => save({ title, dashboard, position })}>
      <TextField label="Title" required value={title} onChange={setTitle} />
      <TextField
        label="Dashboard"
        hint="A new name starts a new dashboard."
        required
        list={list}
        value={dashboard}
        onChange={setDashboard}
      />
      <datalist id={list}>
        {[...new Set(charts.map((chart) => chart.dashboard))].map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </FormDialog>
  );
}
