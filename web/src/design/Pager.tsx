import { ChevronLeft, ChevronRight } from "lucide-react";
import { count, counted } from "../text/format";
import { IconButton } from "./Button";

interface PagerProps {
  noun: string;
  total: number;
  offset: number;
  size: number;
  onChange: (offset: number) => void;
}

export function Pager({ noun, total, offset, size, onChange }: PagerProps) {
  if (total === 0) return null;
  const end = Math.min(total, offset + size);
  const isPaged = total > size || offset > 0;
  return (
    <div className="bar foot">
      <span className="grow" role="status">
        {isPaged && `${count(Math.min(offset + 1, end))}–${count(end)} of `}
        {counted(total, noun)}
      </span>
      {isPaged && (
        <>
          <IconButton
            icon={ChevronLeft}
            label="Previous page"
            disabled={offset === 0}
            onClick={() => onChange(Math.max(0, offset - size))}
          />
          <IconButton
            icon={ChevronRight}
            label="Next page"
            disabled={end === total}
            onClick={() => onChange(end)}
          />
        </>
      )}
    </div>
  );
}
