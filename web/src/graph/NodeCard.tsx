import type { ReactNode } from "react";
import { StatusIcon, toneOf, type Status } from "../design/Status";
import { sentence } from "../text/format";

export const cardHeight = 44;

interface NodeCardProps {
  icon: ReactNode;
  name: string;
  /** The whole name, if that is longer. */
  title?: string;
  detail: string;
  status?: Status;
  isSelected?: boolean;
  /** It is what the graph is about. */
  isSubject?: boolean;
  isDimmed?: boolean;
  onSelect: () => void;
  onOpen?: () => void;
}

export function NodeCard(props: NodeCardProps) {
  const { icon, name, detail, status, isSelected = false, isSubject, isDimmed } = props;
  const classes = ["node", status && toneOf(status), isSubject && "subject", isDimmed && "dimmed"];
  return (
    <button
      type="button"
      className={classes.filter(Boolean).join(" ")}
      aria-pressed={isSelected}
      title={props.title ?? name}
      onClick={props.onSelect}
      onDoubleClick={props.onOpen}
    >
      {icon}
      <span className="grow">
        <span className="clip name">{name}</span> <span className="clip detail">{detail}</span>
      </span>
      {status && status !== "not_run" && (
        <span className="outcome" role="img" aria-label={sentence(status)}>
          <StatusIcon status={status} />
        </span>
      )}
    </button>
  );
}
