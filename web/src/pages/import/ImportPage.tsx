import { useState } from "react";
import type { Upload } from "../../api/uploads";
import { Page } from "../../design/Page";
import { DropZone } from "./DropZone";
import "./import.css";
import { UploadedFile } from "./UploadedFile";

export default function ImportPage() {
  const [upload, setUpload] = useState<Upload>();
  if (upload) return <UploadedFile upload={upload} onLeave={() => setUpload(undefined)} />;
  return (
    <Page title="Import">
      <DropZone onUploaded={setUpload} />
    </Page>
  );
}
