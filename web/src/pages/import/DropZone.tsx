import { useMutation } from "@tanstack/react-query";
import { FileUp } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { maxUploadBytes, uploadFile, type Upload } from "../../api/uploads";
import { Button } from "../../design/Button";
import { Empty, ErrorNotice } from "../../design/states";
import { bytes } from "../../text/format";

export function DropZone({ onUploaded }: { onUploaded: (upload: Upload) => void }) {
  const input = useRef<HTMLInputElement>(null);
  const transfer = useRef<AbortController>(null);
  const [isOver, setOver] = useState(false);
  const [sent, setSent] = useState(0);
  useEffect(() => () => transfer.current?.abort(), []);

  const sending = useMutation({
    mutationFn: async ([file, ...others]: File[]) => {
      if (!file || others.length > 0) throw new Error("Drop one file at a time.");
      if (file.size > maxUploadBytes) {
        throw new Error(`${file.name} is larger than ${bytes(maxUploadBytes)}. Use kontor import.`);
      }
      setSent(0);
      transfer.current = new AbortController();
      return uploadFile(file, setSent, transfer.current.signal);
    },
    onSuccess: onUploaded,
  });

  function cancel() {
    sending.reset();
    transfer.current?.abort();
  }

  const file = sending.isPending && sending.variables[0];
  return (
    <div
      className={isOver ? "drop-zone fill over" : "drop-zone fill"}
      onDragOver={(event) => {
        event.preventDefault();
        setOver(true);
      }}
      onDragLeave={() => setOver(false)}
      onDrop={(event) => {
        event.preventDefault();
        setOver(false);
        if (!file) sending.mutate([...event.dataTransfer.files]);
      }}
    >
      <ErrorNotice error={sending.error} />
      {file ? (
        <Empty
          icon={FileUp}
          title={`Uploading ${file.name}`}
          action={<Button onClick={cancel}>Cancel</Button>}
        >
          <progress aria-label="Uploaded so far" value={sent} max={Math.max(1, file.size)} />
          {bytes(sent)} of {bytes(file.size)}
        </Empty>
      ) : (
        <Empty
          icon={FileUp}
          title="Drop a file here"
          action={
            <Button look="primary" onClick={() => input.current?.click()}>
              Choose a file
            </Button>
          }
        >
          Delimited text, Excel, JSON lines, Parquet or ORC, of up to {bytes(maxUploadBytes)}. You
          see the suggested columns and types before anything is loaded.
        </Empty>
      )}
      <input
        ref={input}
        hidden
        type="file"
        onChange={({ target }) => {
          if (target.files?.length) sending.mutate([...target.files]);
          target.value = "";
        }}
      />
    </div>
  );
}
