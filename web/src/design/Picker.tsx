import { useId, useState, type KeyboardEvent, type ReactNode } from "react";
import { SearchBox } from "./fields";

interface PickerProps<T> {
  label: string;
  text: string;
  onText: (text: string) => void;
  /** Undefined until they are known. */
  choices: T[] | undefined;
  /** They are still those of an earlier text, among which Enter would pick a wrong one. */
  isStale?: boolean;
  show: (choice: T) => ReactNode;
  onPick: (choice: T) => void;
}

/** A search box over a list, in which the arrow keys move and Enter picks. */
export function Picker<T>(props: PickerProps<T>) {
  const { label, text, onText, choices, isStale = false, show, onPick } = props;
  const id = useId();
  const [wanted, setWanted] = useState(0);
  const last = (choices?.length ?? 0) - 1;
  const active = Math.min(wanted, last);

  function onKeyDown(event: KeyboardEvent) {
    // With an input method, as for Chinese, these keys choose among its candidates.
    if (event.nativeEvent.isComposing) return;
    const choice = choices?.[active];
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      const next = Math.max(0, Math.min(last, active + (event.key === "ArrowDown" ? 1 : -1)));
      setWanted(next);
      document.getElementById(`${id}-${next}`)?.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter") {
      if (choice !== undefined && !isStale) onPick(choice);
    } else return;
    event.preventDefault();
  }

  return (
    <div className="picker stack">
      <SearchBox
        label={label}
        type="text"
        value={text}
        onChange={(typed) => {
          onText(typed);
          setWanted(0);
        }}
        onKeyDown={onKeyDown}
        role="combobox"
        aria-expanded
        aria-controls={id}
        aria-activedescendant={active < 0 ? undefined : `${id}-${active}`}
      />
      <div
        className="scrolls"
        id={id}
        role="listbox"
        aria-busy={isStale}
        aria-label={label}
        tabIndex={-1}
      >
        {choices?.map((choice, index) => (
          <div
            key={index}
            id={`${id}-${index}`}
            className="row"
            role="option"
            aria-selected={index === active}
            onPointerMove={() => setWanted(index)}
            onClick={() => onPick(choice)}
          >
            {show(choice)}
          </div>
        ))}
        {choices?.length === 0 && <p className="muted">Nothing matches.</p>}
      </div>
    </div>
  );
}
