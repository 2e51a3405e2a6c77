const fields: Record<string, string> = {
  separator: "“Separator”",
  quote: "“Quote”",
  encoding: "“Encoding”",
  sheet: "“Sheet”",
  "header-row": "“Header row”",
  "no-header": "“Header row” 0",
  null: "“Texts for NULL”",
  "first-row": "“First row”",
  "last-row": "“Last row”",
  "date-order": "“Date order”",
  decimal: "“Decimal sign”",
  "keep-empty-rows": "“Keep empty rows”",
};

const options = new RegExp(`(?<=^|\\s)--(${Object.keys(fields).join("|")})\\b`, "g");

/** The server's advice names options of the command line, which here are fields of the form. */
export const inFormTerms = (advice: string) =>
  advice.replace(options, (option, name: string) => fields[name] ?? option);
