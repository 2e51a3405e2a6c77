import { ArrowLeft, ChartColumn, Pencil, SquareTerminal, Table2, Trash2 } from "lucide-react";
import { useState } from "react";
import { changeChart, deleteChart, useChartData, type SavedChart } from "../../api/charts";
import { ChartDialog } from "../../charts/ChartDialog";
import { ChartView } from "../../charts/ChartView";
import { Action, Confirmed, Opener } from "../../design/Action";
import { IconButton } from "../../design/Button";
import { Loaded } from "../../design/states";
import { Grid } from "../../grid/Grid";
import { useOpenInEditor } from "../sql/useWorkbench";

interface ChartCardProps {
  chart: SavedChart;
  refreshes: number;
  moveEarlier?: () => Promise<void>;
}

export function ChartCard({ chart, refreshes, moveEarlier }: ChartCardProps) {
  const { id, title, sql, dialect, database } = chart;
  const data = useChartData(id, refreshes);
  const openInEditor = useOpenInEditor();
  const [showsRows, setShowsRows] = useState(false);

  return (
    <section className="card fill" aria-label={title}>
      <div className="bar">
        <h2 className="grow clip" title={title}>
          {title}
        </h2>
        <div className="row icons">
          {moveEarlier && (
            <Action compact icon={ArrowLeft} label="Move earlier" run={moveEarlier} />
          )}
          <IconButton
            icon={showsRows ? ChartColumn : Table2}
            label={showsRows ? "Show the chart" : "Show the rows"}
            onClick={() => setShowsRows(!showsRows)}
          />
          <IconButton
            icon={SquareTerminal}
            label="Open the query"
            onClick={() => openInEditor({ title, text: sql, dialect, database })}
          />
          <Opener
            compact
            icon={Pencil}
            label="Rename or move"
            dialog={(close) => (
              <ChartDialog
                title="Rename or move the chart"
                initial={chart}
                save={(placing) => changeChart({ ...chart, ...placing })}
                onClose={close}
              />
            )}
          />
          <Confirmed
            compact
            icon={Trash2}
            label="Delete the chart"
            verb="Delete"
            run={() => deleteChart(id)}
          >
            {title} is deleted, with its query.
          </Confirmed>
        </div>
      </div>
      <Loaded query={data}>
        {(rows) =>
          showsRows ? (
            <Grid label={title} columns={rows.columns} rows={rows.rows} />
          ) : (
            <ChartView rows={rows} drawing={chart} />
          )
        }
      </Loaded>
    </section>
  );
}
