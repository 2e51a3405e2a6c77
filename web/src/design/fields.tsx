import { Search } from "lucide-react";
import { useId, type ComponentProps, type ReactNode } from "react";

interface Labelled {
  label: string;
  hint?: ReactNode;
  /** Leaves the label to screen readers, as in a toolbar or a table. */
  bare?: boolean;
}

type Control = (attributes: ComponentProps<"input"> & ComponentProps<"select">) => ReactNode;

function Field({ label, hint, bare, control }: Labelled & { control: Control }) {
  const id = useId();
  if (bare) return control({ className: "input", "aria-label": label });
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {control({ className: "input", id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

interface TextFieldProps extends Labelled, Omit<ComponentProps<"input">, "onChange"> {
  value: string;
  onChange: (value: string) => void;
}

export function TextField({ label, hint, bare, onChange, ...rest }: TextFieldProps) {
  const control: Control = (attributes) => (
    <input
      autoComplete="off"
      spellCheck={false}
      {...attributes}
      {...rest}
      onChange={(event) => onChange(event.target.value)}
    />
  );
  return <Field {...{ label, hint, bare, control }} />;
}

/** A value that is its own label, or a value and its label. */
export type Option<T extends string> = T | readonly [T, string];

const pairOf = <T extends string>(option: Option<T>) =>
  typeof option === "string" ? ([option, option] as const) : option;

interface ChoiceProps<T extends string> extends Labelled {
  value: T;
  options: readonly Option<T>[];
  onChange: (value: T) => void;
  disabled?: boolean;
}

export function Select<T extends string>(props: ChoiceProps<T>) {
  const { label, hint, bare, value, disabled, onChange } = props;
  const pairs = props.options.map(pairOf);
  // Otherwise the browser would show the first option while the value is another.
  if (!pairs.some(([each]) => each === value)) pairs.unshift([value, value]);
  const control: Control = (attributes) => (
    <select
      {...attributes}
      {...{ value, disabled }}
      onChange={(event) => onChange(event.target.value as T)}
    >
      {pairs.map(([each, text]) => (
        <option key={each} value={each}>
          {text}
        </option>
      ))}
    </select>
  );
  return <Field {...{ label, hint, bare, control }} />;
}

export function Segments<T extends string>({ label, value, options, onChange }: ChoiceProps<T>) {
  const name = useId();
  return (
    <div className="segments" role="radiogroup" aria-label={label}>
      {options.map(pairOf).map(([each, text]) => (
        <label key={each}>
          <input
            type="radio"
            name={name}
            checked={each === value}
            onChange={() => onChange(each)}
          />
          {text}
        </label>
      ))}
    </div>
  );
}

interface CheckboxProps extends Labelled {
  checked: boolean;
  onChange: (checked: boolean) => void;
  disabled?: boolean;
}

export function Checkbox({ label, bare, onChange, ...rest }: CheckboxProps) {
  return (
    <label className="checkbox">
      <input type="checkbox" {...rest} onChange={(event) => onChange(event.target.checked)} />
      <span className={bare ? "unseen" : undefined}>{label}</span>
    </label>
  );
}

export function SearchBox(props: TextFieldProps) {
  return (
    <div className="search-box">
      <Search />
      <TextField bare type="search" placeholder={props.label} {...props} />
    </div>
  );
}
