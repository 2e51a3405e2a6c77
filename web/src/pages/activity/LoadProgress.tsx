import { bytes, counted } from "../../text/format";

interface LoadProgressProps {
  load: { bytes: number; bytesRead: number; rowsRejected: number };
}

export function LoadProgress({ load }: LoadProgressProps) {
  return (
    <div>
      <progress aria-label="Read so far" value={load.bytesRead} max={Math.max(1, load.bytes)} />
      <p className="muted">
        {bytes(load.bytesRead)} of {bytes(load.bytes)} read
        {load.rowsRejected > 0 && `, ${counted(load.rowsRejected, "row")} rejected`}
      </p>
    </div>
  );
}
