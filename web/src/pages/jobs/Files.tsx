import { FileCode, FileCog, FilePlus } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { hasStatus } from "../../api/client";
import { saveProjectFile, settingsFile, useProjectFile, type Project } from "../../api/jobs";
import { Opener } from "../../design/Action";
import { changeAddress, useAddress } from "../../design/address";
import { FormDialog } from "../../design/Dialog";
import { SearchBox, TextField } from "../../design/fields";
import { Loaded, Loading } from "../../design/states";
import { matches } from "../../text/matching";

const FileEditor = lazy(() => import("./FileEditor"));

const maxListed = 500;

function NewTaskDialog({ project, onClose }: { project: Project; onClose: () => void }) {
  const [name, setName] = useState("");
  async function submit() {
    const path = /\.(h|s|pg?s)ql$/.test(name) ? name : `${name}.sql`;
    await saveProjectFile(project.name, { path, text: "", version: "" });
    changeAddress({ file: path });
  }
  return (
    <FormDialog title="New SQL task" action="Create" {...{ submit, onClose }}>
      <TextField
        label="File"
        hint="Its path in the project, such as dwd/orders.sql."
        required
        value={name}
        onChange={setName}
      />
    </FormDialog>
  );
}

function OpenedFile({ project, path }: { project: Project; path: string }) {
  const saved = useProjectFile(project.name, path);
  // A project need not have settings, until they are first saved.
  const isNew = path === settingsFile && hasStatus(saved.error, 404);
  return (
    <Loaded
      query={isNew ? { ...saved, error: null, data: { path, text: "", version: "" } } : saved}
    >
      {(file) => (
        <Suspense fallback={<Loading />}>
          <FileEditor {...{ project, file }} />
        </Suspense>
      )}
    </Loaded>
  );
}

export function Files({ project }: { project: Project }) {
  const [filter, setFilter] = useState("");
  const opened = useAddress()("file") || settingsFile;
  const scripts = project.tasks.filter(({ kind }) => kind === "sql").map(({ file }) => file);
  const paths = [settingsFile, ...scripts].filter((path) => matches(filter, path));

  return (
    <div className="fill side-by-side">
      <div className="file-list">
        <div className="bar controls">
          <SearchBox label="Filter files" value={filter} onChange={setFilter} />
          <Opener
            compact
            icon={FilePlus}
            label="New SQL task"
            disabled={!project.mayChange}
            dialog={(close) => <NewTaskDialog project={project} onClose={close} />}
          />
        </div>
        <div className="scrolls" role="group" aria-label="Files">
          {paths.slice(0, maxListed).map((path) => (
            <button
              key={path}
              type="button"
              className="choice row"
              aria-pressed={path === opened}
              onClick={() => changeAddress({ file: path })}
            >
              {path === settingsFile ? (
                <FileCog className="muted" />
              ) : (
                <FileCode className="muted" />
              )}
              <span className="clip">{path}</span>
            </button>
          ))}
          {paths.length > maxListed && <p className="muted padded">Filter to find the others.</p>}
        </div>
      </div>
      <div className="fill">
        <OpenedFile key={opened} project={project} path={opened} />
      </div>
    </div>
  );
}
