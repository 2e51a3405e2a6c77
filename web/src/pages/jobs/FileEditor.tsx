import { useMutation } from "@tanstack/react-query";
import { Save } from "lucide-react";
import { useState } from "react";
import { queries } from "../../api/client";
import { projectFilePath, saveProjectFile, type Project, type ProjectFile } from "../../api/jobs";
import { Confirmed } from "../../design/Action";
import { Button } from "../../design/Button";
import { ErrorNotice } from "../../design/states";
import { Badge } from "../../design/Status";
import { Editor } from "../../editor/Editor";

// Unsaved texts, each with the version it was made from. They last while other pages are shown.
const drafts = new Map<string, ProjectFile>();

addEventListener("beforeunload", (event) => {
  if (drafts.size > 0) event.preventDefault();
});

export default function FileEditor({ project, file }: { project: Project; file: ProjectFile }) {
  const key = projectFilePath(project.name, file.path);
  const [draft, showDraft] = useState(drafts.get(key));
  // The editor reads its text once, so it is opened anew when that has changed elsewhere.
  const [openings, setOpenings] = useState(0);
  const [seenVersion, setSeenVersion] = useState(file.version);
  const [savedVersion, setSavedVersion] = useState<string>();
  if (!draft && seenVersion !== file.version) {
    if (file.version !== savedVersion) setOpenings(openings + 1);
    setSeenVersion(file.version);
    setSavedVersion(undefined);
  }

  function setDraft(to: ProjectFile | undefined) {
    if (to) drafts.set(key, to);
    else drafts.delete(key);
    showDraft(to);
  }

  const saving = useMutation({
    // The editor's lines end in LF. Keeping the file's own ends keeps its diff small.
    mutationFn: (sent: ProjectFile) =>
      saveProjectFile(project.name, {
        ...sent,
        text: file.text.includes("\r\n") ? sent.text.replaceAll("\n", "\r\n") : sent.text,
      }),
    onSuccess: (saved, sent) => {
      const now = drafts.get(key);
      queries.setQueryData([key], saved);
      setSavedVersion(saved.version);
      setDraft(now && now !== sent ? { ...now, version: saved.version } : undefined);
    },
  });

  function save() {
    const latest = drafts.get(key);
    if (latest && !saving.isPending) saving.mutate(latest);
  }

  function discard() {
    setDraft(undefined);
    saving.reset();
    setOpenings(openings + 1);
  }

  return (
    <div
      className="fill"
      onKeyDown={(event) => {
        if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        save();
      }}
    >
      <div className="bar">
        <h2 className="clip">{file.path}</h2>
        <span role="status">
          {draft ? (
            <Badge tone="warn">Unsaved</Badge>
          ) : (
            saving.isSuccess && <Badge tone="good">Saved</Badge>
          )}
          {!project.mayChange && <Badge>Read only</Badge>}
        </span>
        <span className="grow" />
        {draft && (
          <Confirmed label="Discard changes" verb="Discard" run={discard}>
            The editor shows the file as it is saved.
          </Confirmed>
        )}
        <Button
          look="primary"
          icon={Save}
          title="Ctrl+S"
          disabled={!draft}
          busy={saving.isPending}
          onClick={save}
        >
          Save
        </Button>
      </div>
      {saving.error && (
        <div className="padded">
          <ErrorNotice error={saving.error} />
        </div>
      )}
      <Editor
        key={openings}
        label={file.path}
        text={(draft ?? file).text}
        dialect={
          project.tasks.find((task) => task.kind === "sql" && task.file === file.path)?.dialect
        }
        onChange={project.mayChange ? (text) => setDraft({ ...(draft ?? file), text }) : undefined}
      />
    </div>
  );
}
