import { Compass } from "lucide-react";
import { Component, lazy, Suspense, type ReactNode } from "react";
import { Redirect, Route, Switch, useLocation } from "wouter";
import { LinkButton } from "../design/Button";
import { Page } from "../design/Page";
import { Empty, Failure, Loading } from "../design/states";

// The editor, the graphs and the charts are loaded with the first page that needs them.
const routes = Object.entries({
  "/tables": lazy(() => import("../pages/tables/DataMapPage")),
  "/tables/:id": lazy(() => import("../pages/tables/TablePage")),
  "/lineage": lazy(() => import("../pages/lineage/LineagePage")),
  "/sql": lazy(() => import("../pages/sql/SqlPage")),
  "/dashboards": lazy(() => import("../pages/dashboards/DashboardsPage")),
  "/import": lazy(() => import("../pages/import/ImportPage")),
  "/activity": lazy(() => import("../pages/activity/ActivityPage")),
  "/jobs": lazy(() => import("../pages/jobs/JobsPage")),
  "/jobs/project": lazy(() => import("../pages/jobs/ProjectPage")),
  "/packages": lazy(() => import("../pages/packages/PackagesPage")),
  "/packages/:id": lazy(() => import("../pages/packages/PackageRunPage")),
  "/administration": lazy(() => import("../pages/administration/AdministrationPage")),
});

/** Keeps the navigation when a page throws, or its script is gone after an upgrade. */
class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  render() {
    const { error } = this.state;
    return error ? <Failure error={error} retry={() => location.reload()} /> : this.props.children;
  }
}

export function Pages() {
  const [path] = useLocation();
  return (
    <Boundary key={path}>
      <Suspense fallback={<Loading />}>
        <Switch>
          <Route path="/">
            <Redirect to="/tables" replace />
          </Route>
          {routes.map(([pattern, Shown]) => (
            <Route key={pattern} path={pattern}>
              <Shown />
            </Route>
          ))}
          <Route>
            <Page title="Not found">
              <Empty
                icon={Compass}
                title="There is no such page"
                action={<LinkButton href="/tables">Open the data map</LinkButton>}
              />
            </Page>
          </Route>
        </Switch>
      </Suspense>
    </Boundary>
  );
}
