/** Whether each word of the search is part of one of the texts, in any case. */
export function matches(search: string, ...texts: string[]) {
  const all = texts.join("\n").toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => all.includes(word));
}
