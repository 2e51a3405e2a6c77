import { FolderOpen, Save } from "lucide-react";
import { useRef, useState } from "react";
import { Button } from "../../design/Button";
import { Dialog } from "../../design/Dialog";
import { ErrorNotice } from "../../design/states";
import { bytes } from "../../text/format";
import { useWorkbench } from "./useWorkbench";
import type { Sheet } from "./workbench";

const maxScriptBytes = 4 * 1024 ** 2;

async function readScript(file: File) {
  if (file.size > maxScriptBytes) {
    throw new Error(`${file.name} is larger than ${bytes(maxScriptBytes)}. Use kontor run.`);
  }
  const content = new Uint8Array(await file.arrayBuffer());
  // SSMS often saves scripts as UTF-16.
  const encoding = content[0] === 0xff && content[1] === 0xfe ? "utf-16le" : "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(content);
  } catch (cause) {
    throw new Error(`${file.name} is neither UTF-8 nor UTF-16.`, { cause });
  }
}

function download({ title, text }: Sheet) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/sql" }));
  link.download = /\.[hs]ql$/i.test(title) ? title : `${title}.sql`;
  link.click();
  URL.revokeObjectURL(link.href);
}

/** Opens and saves scripts on the user's own machine. */
export function ScriptFiles({ sheet }: { sheet: Sheet }) {
  const workbench = useWorkbench();
  const input = useRef<HTMLInputElement>(null);
  const [error, setError] = useState<Error>();

  async function open(file: File) {
    const text = await readScript(file);
    workbench.add({
      title: file.name,
      text,
      ...(/\.hql$/i.test(file.name) && { dialect: "spark" }),
    });
  }

  return (
    <>
      <input
        ref={input}
        hidden
        type="file"
        accept=".sql,.hql,.txt"
        onChange={({ target }) => {
          if (target.files?.[0]) open(target.files[0]).catch(setError);
          target.value = "";
        }}
      />
      <Button icon={FolderOpen} onClick={() => input.current?.click()}>
        Open file
      </Button>
      <Button icon={Save} disabled={!sheet.text} onClick={() => download(sheet)}>
        Save file
      </Button>
      {error && (
        <Dialog title="Open file" onClose={() => setError(undefined)}>
          <ErrorNotice error={error} />
        </Dialog>
      )}
    </>
  );
}
