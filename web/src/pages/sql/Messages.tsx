import { useEffect, useRef } from "react";
import { Link } from "wouter";
import type { TabEvent } from "../../api/tabs";
import type { Problem } from "../../api/values";
import { ErrorNotice, Notice } from "../../design/states";
import { requestLink } from "../../shell/links";
import { counted } from "../../text/format";
import { placeOf } from "./places";
import type { Run } from "./workbench";

// While a script runs, the list is drawn again with each answer.
const maxShownWhileRunning = 300;

interface Placing {
  run: Run;
  goTo: (offset: number) => void;
}

function ErrorMessage({ problem, run, goTo }: Placing & { problem: Problem }) {
  const place = placeOf(problem, run);
  return (
    <Notice tone="bad">
      <div className="row">
        <span className="strong">Error {problem.number}</span>
        {place && (
          <button type="button" className="as-link" onClick={() => goTo(place.at)}>
            Line {place.line}
          </button>
        )}
        {problem.routine && `in ${problem.routine}, line ${problem.line}`}
      </div>
      {problem.message}
    </Notice>
  );
}

export function Messages({ events, run, goTo }: Placing & { events: TabEvent[] }) {
  const log = useRef<HTMLDivElement>(null);
  const { isRunning, tab, failure } = run;
  useEffect(() => {
    log.current?.scrollTo({ top: log.current.scrollHeight });
  }, [events.length, isRunning]);

  const first = isRunning ? Math.max(0, events.length - maxShownWhileRunning) : 0;
  return (
    <div
      className="messages scrolls padded"
      ref={log}
      role="log"
      aria-label="Messages"
      tabIndex={0}
    >
      {events.slice(first).map((event, index) => (
        <div key={first + index}>
          {event.kind === "message" && <pre className="prose">{event.text}</pre>}
          {event.kind === "count" && <pre className="muted">({counted(event.rows, "row")})</pre>}
          {event.kind === "error" && <ErrorMessage problem={event} {...{ run, goTo }} />}
        </div>
      ))}
      {tab?.load && tab.load.rowsRejected > 0 && (
        <Link href={requestLink(tab.load.request)}>
          See {counted(tab.load.rowsRejected, "rejected row")}
        </Link>
      )}
      {tab?.status === "succeeded" && <pre className="muted">Done.</pre>}
      {tab?.status === "cancelled" && <pre className="muted">The run was cancelled.</pre>}
      <ErrorNotice error={failure} />
    </div>
  );
}
