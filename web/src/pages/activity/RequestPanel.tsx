import { ListX, CircleStop, SquareTerminal } from "lucide-react";
import { cancelRequest, isActive, useRequest } from "../../api/requests";
import { Confirmed, Opener } from "../../design/Action";
import { Button } from "../../design/Button";
import { Dialog } from "../../design/Dialog";
import { Facts, SidePanel } from "../../design/Page";
import { Loaded, Notice } from "../../design/states";
import { StatusBadge } from "../../design/Status";
import { bytes, count, counted, duration, moment } from "../../text/format";
import { useOpenInEditor } from "../sql/useWorkbench";
import { LoadProgress } from "./LoadProgress";
import { Rejects } from "./Rejects";

const maxListedFiles = 100;

type Details = NonNullable<ReturnType<typeof useRequest>["data"]>;

function LoadSection({ request: { id, load, files } }: { request: Details }) {
  if (!load) return null;
  const dialog = (close: () => void) => (
    <Dialog wide title="Rejected rows" onClose={close}>
      <div className="card">
        <Rejects request={id} showsFiles={load.files > 1} />
      </div>
    </Dialog>
  );
  return (
    <section className="stack">
      <h3>Load of {counted(load.files, "file")}</h3>
      <LoadProgress load={load} />
      {load.rowsRejected > 0 && (
        <Opener icon={ListX} label="Show the rejected rows" dialog={dialog} />
      )}
      <ul className="link-list">
        {files.slice(0, maxListedFiles).map((file, index) => (
          <li key={index} className="row">
            <span className="grow clip" title={file.name}>
              {file.name.split(/[\\/]/).at(-1)}
            </span>
            <span className="muted">{bytes(file.bytes)}</span>
            <StatusBadge status={file.status} />
          </li>
        ))}
      </ul>
      {load.files > maxListedFiles && (
        <p className="muted">And {count(load.files - maxListedFiles)} more.</p>
      )}
    </section>
  );
}

export function RequestPanel({ id, onClose }: { id: string; onClose: () => void }) {
  const openInEditor = useOpenInEditor();
  return (
    <SidePanel title={`Request ${id}`} onClose={onClose}>
      <Loaded query={useRequest(id)}>
        {(request) => (
          <>
            <div className="row">
              <StatusBadge status={request.status} />
              <span className="grow" />
              {isActive(request) && (
                <Confirmed
                  icon={CircleStop}
                  label="Stop"
                  verb="Stop request"
                  run={() => cancelRequest(request.id)}
                >
                  The request of {request.login} is cancelled.
                </Confirmed>
              )}
              <Button
                icon={SquareTerminal}
                onClick={() => openInEditor({ text: request.command, database: request.database })}
              >
                Open in editor
              </Button>
            </div>
            {request.error && (
              <Notice tone="bad">
                Error {request.error.number}: {request.error.message}
              </Notice>
            )}
            <pre className="text-block">{request.command}</pre>
            <LoadSection request={request} />
            <Facts
              of={{
                Login: request.login,
                Database: request.database,
                Application: request.application,
                Session: request.session,
                "Resource class": request.resourceClass,
                Label: request.label,
                Started: moment(request.start),
                Duration: duration(request.elapsedMs),
              }}
            />
          </>
        )}
      </Loaded>
    </SidePanel>
  );
}
