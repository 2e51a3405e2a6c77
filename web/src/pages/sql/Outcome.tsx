import { useState } from "react";
import { errorsOf } from "../../api/tabs";
import { Loading } from "../../design/states";
import { StatusBadge } from "../../design/Status";
import { Tabs, type Tab } from "../../design/Tabs";
import { duration } from "../../text/format";
import { LoadProgress } from "../activity/LoadProgress";
import { Messages } from "./Messages";
import { PlanView } from "./PlanView";
import { ResultView } from "./ResultView";
import type { Run } from "./workbench";

const messages = "messages";

/** A run's results and messages. It opens on an error, or else on the first result. */
export function Outcome({ run, goTo }: { run: Run; goTo: (offset: number) => void }) {
  const { tab, isPlan, isRunning, failure, note } = run;
  const [chosen, setChosen] = useState<string>();
  const results = tab?.results ?? [];
  const events = tab?.events.filter(({ kind }) => kind !== "result") ?? [];
  const hasFailed = failure !== null || (tab?.status === "failed" && errorsOf(events).length > 0);
  const shown = chosen ?? (hasFailed || results.length === 0 ? messages : "0");

  const tabs: Tab<string>[] = [
    ...results.map(({ rowCount }, index) => ({
      id: String(index),
      label: isPlan ? "Plan" : results.length > 1 ? `Result ${index + 1}` : "Result",
      count: isPlan ? undefined : rowCount,
    })),
    { id: messages, label: "Messages", count: errorsOf(events).length || undefined },
  ];

  const status = (
    <span className="row run-status" role="status">
      <span className="muted" aria-hidden={isRunning}>
        {tab && duration(tab.elapsedMs)}
      </span>
      <StatusBadge status={failure ? "failed" : (tab?.status ?? "running")} />
    </span>
  );

  function content() {
    const index = Number(shown);
    if (tab && results[index]) {
      const View = isPlan ? PlanView : ResultView;
      return <View key={index} {...{ run, tab, index }} result={results[index]} />;
    }
    if (isRunning && events.length === 0) return <Loading>Running…</Loading>;
    return <Messages {...{ run, events, goTo }} />;
  }

  return (
    <Tabs label="Outcome" tabs={tabs} value={shown} onChange={setChosen} actions={status}>
      {note && <p className="bar foot session-note">{note}</p>}
      {isRunning && tab?.load && (
        <div className="padded">
          <LoadProgress load={tab.load} />
        </div>
      )}
      {content()}
    </Tabs>
  );
}
