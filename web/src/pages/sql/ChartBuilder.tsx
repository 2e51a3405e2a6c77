import { Save } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { addChart, maxChartRows, type Drawing } from "../../api/charts";
import { ChartDialog } from "../../charts/ChartDialog";
import { ChartView } from "../../charts/ChartView";
import { namedColumns, suggestDrawing } from "../../charts/series";
import { Opener } from "../../design/Action";
import { Checkbox, Segments, Select } from "../../design/fields";
import { Loaded } from "../../design/states";
import { dashboardLink } from "../../shell/links";
import { useFirstRows, type ResultProps } from "./results";

export default function ChartBuilder(props: ResultProps) {
  const { run, tab, result } = props;
  const rows = useFirstRows(props, maxChartRows);
  const [drawing, setDrawing] = useState(() => suggestDrawing(result.columns));
  const [savedTo, setSavedTo] = useState("");
  const { kind, x, y } = drawing;
  const columns = namedColumns(result.columns);
  const isOneQuery = tab.results.length === 1;

  function change(changes: Partial<Drawing>) {
    const changed = { ...drawing, ...changes };
    setDrawing(changed.kind === "pie" ? { ...changed, y: changed.y.slice(-1) } : changed);
    setSavedTo("");
  }

  const dialog = (close: () => void) => (
    <ChartDialog
      title="Save the chart"
      initial={{ title: `${y.join(", ")} by ${x}` }}
      onClose={close}
      save={async (placing) => {
        const { dialect, database } = tab;
        await addChart({ ...drawing, ...placing, dialect, database, sql: run.sql });
        setSavedTo(placing.dashboard);
      }}
    />
  );

  return (
    <div className="fill side-by-side">
      <div className="chart-settings stack scrolls">
        <Segments
          label="Kind of chart"
          value={kind}
          options={[
            ["bar", "Bar"],
            ["line", "Line"],
            ["pie", "Pie"],
          ]}
          onChange={(to) => change({ kind: to })}
        />
        <Select
          label="Labels"
          value={x}
          options={columns.map(({ name }) => [name, name || "(no name)"] as const)}
          onChange={(to) => change({ x: to })}
        />
        <fieldset className="field">
          <legend>Values</legend>
          {columns
            .filter((column) => column.kind === "number")
            .map(({ name }) => (
              <Checkbox
                key={name}
                label={name || "(no name)"}
                checked={y.includes(name)}
                onChange={(on) =>
                  change({ y: on ? [...y, name] : y.filter((each) => each !== name) })
                }
              />
            ))}
        </fieldset>
        {savedTo ? (
          <p role="status">
            Saved to <Link href={dashboardLink(savedTo)}>{savedTo}</Link>.
          </p>
        ) : (
          <Opener
            icon={Save}
            label="Save chart"
            disabled={!isOneQuery || y.length === 0}
            dialog={dialog}
          />
        )}
        {!isOneQuery && <p className="muted">To save a chart, run its query alone.</p>}
      </div>
      <div className="fill">
        <Loaded query={rows}>{(data) => <ChartView rows={data} drawing={drawing} />}</Loaded>
      </div>
    </div>
  );
}
