// What a page shows is in its address, so that it can be bookmarked and the back button works.
import { navigate, useSearch } from "wouter/use-browser-location";

type Changes = Record<string, string | number>;

/** An empty value removes its parameter. A step is one that the back button undoes. */
export function changeAddress(changes: Changes, { step = false } = {}) {
  const parameters = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries(changes)) {
    if (value) parameters.set(name, String(value));
    else parameters.delete(name);
  }
  const query = parameters.toString();
  navigate(location.pathname + (query && `?${query}`), { replace: !step });
}

/** Gives a function from a parameter's name to its value, or to "". */
export function useAddress() {
  const parameters = new URLSearchParams(useSearch());
  return (name: string) => parameters.get(name) ?? "";
}

/** The value if it is one of the choices, and else the first of them. */
export const oneOf = <T extends string>(value: string, choices: readonly [T, ...T[]]) =>
  choices.find((choice) => choice === value) ?? choices[0];

export const wholeNumber = (value: string) => (/^\d{1,9}$/.test(value) ? Number(value) : 0);
