import { useSyncExternalStore } from "react";

export type Theme = "light" | "dark";

const key = "kontor.theme";
const system = matchMedia("(prefers-color-scheme: dark)");
const changes = new EventTarget();

const systemTheme = (): Theme => (system.matches ? "dark" : "light");

function currentTheme(): Theme {
  const chosen = localStorage.getItem(key);
  return chosen === "light" || chosen === "dark" ? chosen : systemTheme();
}

function apply() {
  document.documentElement.dataset.theme = currentTheme();
  changes.dispatchEvent(new Event("change"));
}

export function followTheme() {
  system.addEventListener("change", apply);
  apply();
}

/** Choosing the system's own theme goes back to following the system. */
export function chooseTheme(theme: Theme) {
  if (theme === systemTheme()) localStorage.removeItem(key);
  else localStorage.setItem(key, theme);
  apply();
}

function subscribe(listener: () => void) {
  changes.addEventListener("change", listener);
  return () => changes.removeEventListener("change", listener);
}

export const useTheme = () => useSyncExternalStore(subscribe, currentTheme);

const seriesColors = 8;
export const seriesColor = (index: number) => `var(--series-${index % seriesColors})`;
