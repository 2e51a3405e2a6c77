import { ChartColumn, RefreshCw, SquareTerminal } from "lucide-react";
import { useState } from "react";
import { changeChart, useCharts, type SavedChart } from "../../api/charts";
import { changeAddress, useAddress } from "../../design/address";
import { Button, LinkButton } from "../../design/Button";
import { Select } from "../../design/fields";
import { Page } from "../../design/Page";
import { Empty, Loaded } from "../../design/states";
import { ChartCard } from "./ChartCard";
import "./dashboards.css";

/** Numbers all of them anew, since two charts may have one position. */
async function moveEarlier(charts: SavedChart[], chart: SavedChart) {
  const index = charts.indexOf(chart);
  const moved = charts.toSpliced(index, 1).toSpliced(index - 1, 0, chart);
  for (const [position, each] of moved.entries()) {
    if (each.position !== position) await changeChart({ ...each, position });
  }
}

export default function DashboardsPage() {
  const saved = useCharts();
  const [refreshes, setRefreshes] = useState(0);
  const wanted = useAddress()("name");
  const inOrder = saved.data?.charts.toSorted((one, other) => one.position - other.position);
  const dashboards = Map.groupBy(inOrder ?? [], ({ dashboard }) => dashboard);
  const names = [...dashboards.keys()].sort();
  const name = dashboards.has(wanted) ? wanted : (names[0] ?? "");
  const charts = dashboards.get(name);

  const actions = charts && (
    <>
      <Select
        bare
        label="Dashboard"
        value={name}
        options={names.map((each) => [each, each || "(no name)"] as const)}
        onChange={(to) => changeAddress({ name: to })}
      />
      <Button icon={RefreshCw} onClick={() => setRefreshes(refreshes + 1)}>
        Refresh
      </Button>
    </>
  );

  return (
    <Page title="Dashboards" actions={actions}>
      {charts && !saved.error ? (
        <div className="dashboard">
          {charts.map((chart, index) => (
            <ChartCard
              key={chart.id}
              {...{ chart, refreshes }}
              moveEarlier={index > 0 ? () => moveEarlier(charts, chart) : undefined}
            />
          ))}
        </div>
      ) : (
        <div className="card fill">
          <Loaded query={saved}>
            {() => (
              <Empty
                icon={ChartColumn}
                title="No charts yet"
                action={
                  <LinkButton href="/sql" icon={SquareTerminal}>
                    Write a query
                  </LinkButton>
                }
              >
                Run a query, show its result as a chart, and save that.
              </Empty>
            )}
          </Loaded>
        </div>
      )}
    </Page>
  );
}
