import { useState } from "react";
import type { Hints } from "../../api/uploads";
import { Button } from "../../design/Button";
import { Checkbox, Select, TextField } from "../../design/fields";

const blank = {
  separator: "",
  quote: "",
  encoding: "",
  sheet: "",
  headerRow: "",
  firstRow: "",
  lastRow: "",
  dateOrder: "",
  decimal: "",
  nulls: "",
};

const noQuote = "none";

function hintsOf(texts: typeof blank, keepEmptyRows: boolean): Hints {
  const number = (text: string) => (text === "" ? undefined : Number(text));
  return {
    separator: texts.separator.replace("\\t", "\t") || undefined,
    quote: texts.quote === noQuote ? "" : texts.quote || undefined,
    encoding: texts.encoding || undefined,
    sheet: texts.sheet || undefined,
    headerRow: number(texts.headerRow),
    firstRow: number(texts.firstRow),
    lastRow: number(texts.lastRow),
    dateOrder: (texts.dateOrder || undefined) as Hints["dateOrder"],
    decimal: (texts.decimal || undefined) as Hints["decimal"],
    nulls: texts.nulls ? texts.nulls.split(",").map((text) => text.trim()) : undefined,
    keepEmptyRows: keepEmptyRows || undefined,
  };
}

/** What the file itself cannot settle. All that is left empty is found out. */
export function HintsForm({ onApply }: { onApply: (hints: Hints) => void }) {
  const [texts, setTexts] = useState(blank);
  const [keepsEmptyRows, setKeepsEmptyRows] = useState(false);
  const bound = (key: keyof typeof blank) => ({
    value: texts[key],
    onChange: (value: string) => setTexts({ ...texts, [key]: value }),
  });
  const row = { type: "number", min: 1, placeholder: "Automatic" };
  const automatic = ["", "Automatic"] as const;

  return (
    <form
      className="side-panel narrow scrolls"
      aria-label="How the file is read"
      onSubmit={(event) => {
        event.preventDefault();
        onApply(hintsOf(texts, keepsEmptyRows));
      }}
    >
      <div className="stack padded">
        <h2>How the file is read</h2>
        <div className="fields hints">
          <TextField
            label="Separator"
            placeholder="Automatic"
            hint="\t is a tab."
            {...bound("separator")}
          />
          <Select label="Quote" options={[["", '"'], "'", [noQuote, "None"]]} {...bound("quote")} />
          <TextField label="Encoding" placeholder="UTF-8" {...bound("encoding")} />
          <TextField label="Sheet" placeholder="The first" {...bound("sheet")} />
          <TextField
            label="Header row"
            hint="0 for none."
            {...row}
            min={0}
            {...bound("headerRow")}
          />
          <TextField
            label="Texts for NULL"
            hint="With commas."
            placeholder="None"
            {...bound("nulls")}
          />
          <TextField label="First row" {...row} {...bound("firstRow")} />
          <TextField label="Last row" {...row} {...bound("lastRow")} />
          <Select
            label="Date order"
            options={[automatic, "dmy", "mdy", "ymd"]}
            {...bound("dateOrder")}
          />
          <Select
            label="Decimal sign"
            options={[automatic, ["point", "Point"], ["comma", "Comma"]]}
            {...bound("decimal")}
          />
        </div>
        <Checkbox label="Keep empty rows" checked={keepsEmptyRows} onChange={setKeepsEmptyRows} />
        <Button type="submit">Read the file again</Button>
      </div>
    </form>
  );
}
