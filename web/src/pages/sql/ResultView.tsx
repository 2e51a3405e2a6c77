import { Download } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { exportAddress, resultReader } from "../../api/tabs";
import { Segments } from "../../design/fields";
import { Loading } from "../../design/states";
import { Badge } from "../../design/Status";
import { Grid } from "../../grid/Grid";
import { counted } from "../../text/format";
import type { ResultProps } from "./results";

const ChartBuilder = lazy(() => import("./ChartBuilder"));

// A sheet's rows, less the header.
const maxExcelRows = 1_048_575;

export function ResultView(props: ResultProps) {
  const { run, tab, index, result } = props;
  const { columns, rowCount, complete, truncated } = result;
  const isWhole = complete && !truncated;
  const [view, setView] = useState<"grid" | "chart">("grid");
  const rows = { key: `${run.key} ${index}`, length: rowCount, read: resultReader(tab.id, index) };

  const exporter = (format: "csv" | "xlsx", name: string) => (
    <a
      className="button quiet"
      href={exportAddress(tab.id, index, format)}
      aria-label={`Export as ${name}`}
      download
    >
      <Download />
      {name}
    </a>
  );

  return (
    <>
      {view === "grid" ? (
        <Grid label="Result" {...{ columns, rows }} />
      ) : (
        <Suspense fallback={<Loading />}>
          <ChartBuilder {...props} />
        </Suspense>
      )}
      <div className="bar foot result-bar">
        <Segments
          label="Show as"
          value={view}
          options={[
            ["grid", "Grid"],
            ["chart", "Chart"],
          ]}
          onChange={setView}
        />
        <span>
          {counted(rowCount, "row")}
          {!complete && (run.isRunning ? " so far" : " before the run ended")}
        </span>
        {truncated && <Badge tone="warn">Too large: further rows were dropped</Badge>}
        <span className="grow" />
        {isWhole && exporter("csv", "CSV")}
        {isWhole && rowCount <= maxExcelRows && exporter("xlsx", "Excel")}
      </div>
    </>
  );
}
