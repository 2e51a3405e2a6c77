import { Loaded } from "../../design/states";
import { useFirstRows, type ResultProps } from "./results";

const maxPlanLines = 5000;

/** The server indents each step by two spaces under the one that reads from it. */
function Step({ line }: { line: string }) {
  const [, indent = "", operator = "", detail = ""] = /^( *)(\w*)(.*)$/s.exec(line) ?? [];
  return (
    <li>
      <span className="guides" style={{ width: indent.length * 10 }} />
      <span className="prose grow">
        <span className="operator">{operator}</span>
        <code className="muted">{detail}</code>
      </span>
    </li>
  );
}

export function PlanView(props: ResultProps) {
  return (
    <Loaded query={useFirstRows(props, maxPlanLines)}>
      {({ rows }) => (
        <ol className="plan scrolls padded" aria-label="Plan" tabIndex={0}>
          {rows.map(([line], index) => (
            <Step key={index} line={line ?? ""} />
          ))}
        </ol>
      )}
    </Loaded>
  );
}
