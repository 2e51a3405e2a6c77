import {
  ArcElement,
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PieController,
  PointElement,
  Tooltip,
} from "chart.js";
import { ChartColumn } from "lucide-react";
import { useEffect, useMemo, useRef } from "react";
import type { Drawing } from "../api/charts";
import type { Rows } from "../api/values";
import { Empty } from "../design/states";
import { useTheme } from "../design/theme";
import { count, counted, sentence } from "../text/format";
import "./charts.css";
import { configurationOf } from "./configuration";
import { plotOf, type Plot } from "./series";

Chart.register(ArcElement, BarElement, LineElement, PointElement, CategoryScale, LinearScale);
Chart.register(BarController, LineController, PieController, Legend, Tooltip);

function Canvas({ plot, drawing: { kind, x } }: { plot: Plot; drawing: Drawing }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const theme = useTheme();

  useEffect(() => {
    if (!canvas.current) return;
    const chart = new Chart(canvas.current, configurationOf(kind, plot, canvas.current));
    return () => chart.destroy();
  }, [kind, plot, theme]);

  const names = plot.series.map(({ name }) => name).join(", ");
  const label = `${sentence(kind)} chart of ${names} by ${x}, ${counted(plot.labels.length, "value")}`;
  return (
    <div className="chart">
      <div>
        <canvas ref={canvas} role="img" aria-label={label} />
      </div>
    </div>
  );
}

export function ChartView({ rows, drawing }: { rows: Rows; drawing: Drawing }) {
  const plot = useMemo(() => plotOf(rows, drawing), [rows, drawing]);
  if (typeof plot === "string") {
    return (
      <Empty icon={ChartColumn} title="Nothing to draw">
        {plot}
      </Empty>
    );
  }
  return (
    <>
      <Canvas plot={plot} drawing={drawing} />
      {rows.truncated && (
        <p className="bar foot">Only the first {count(rows.rows.length)} rows are drawn.</p>
      )}
    </>
  );
}
