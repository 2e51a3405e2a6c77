import type { ChartConfiguration } from "chart.js";
import type { Drawing } from "../api/charts";
import { seriesColor } from "../design/theme";
import type { Plot } from "./series";

const maxLabelLength = 22;
const maxMarkedPoints = 40;

const shortened = (label = "") =>
  label.length > maxLabelLength ? `${label.slice(0, maxLabelLength - 1)}…` : label;

/** A canvas knows no CSS variables, so they are read off an element. */
function resolve(color: string, element: HTMLElement) {
  element.style.color = color;
  return getComputedStyle(element).color;
}

export function configurationOf(
  kind: Drawing["kind"],
  { labels, series }: Plot,
  element: HTMLElement,
): ChartConfiguration {
  const [text, line, surface] = ["muted", "line", "surface"].map((name) =>
    resolve(`var(--${name})`, element),
  );
  const colorOf = (_: unknown, index: number) => resolve(seriesColor(index), element);
  const font = { family: getComputedStyle(element).fontFamily, size: 11.5 };
  const isPie = kind === "pie";

  const datasets = series.map(({ name, values }, index) => ({
    label: name,
    data: values,
    backgroundColor: isPie ? labels.map(colorOf) : colorOf(name, index),
    borderColor: isPie ? surface : colorOf(name, index),
    borderWidth: kind === "bar" ? 0 : 2,
    borderRadius: kind === "bar" ? 3 : 0,
    maxBarThickness: 56,
    pointRadius: labels.length > maxMarkedPoints ? 0 : 2.5,
  }));

  const scales = {
    x: {
      grid: { display: false },
      border: { color: line },
      ticks: {
        font,
        color: text,
        maxRotation: kind === "bar" ? 45 : 0,
        autoSkipPadding: kind === "bar" ? 3 : 18,
        sampleSize: 50,
        callback: (index: string | number) => shortened(labels[Number(index)]),
      },
    },
    y: {
      beginAtZero: kind === "bar",
      grid: { color: line, drawTicks: false },
      border: { display: false },
      ticks: { font, color: text, padding: 8, maxTicksLimit: 6 },
    },
  };

  return {
    type: kind,
    data: { labels, datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      locale: "en",
      interaction: isPie ? {} : { mode: "index", intersect: false },
      scales: isPie ? {} : scales,
      plugins: {
        legend: {
          position: isPie ? "right" : "top",
          align: isPie ? "center" : "end",
          labels: { font, color: text, boxWidth: 9, boxHeight: 9 },
        },
        tooltip: {
          titleFont: font,
          bodyFont: font,
          boxPadding: 4,
          callbacks: {
            label: ({ datasetIndex, dataIndex }) => {
              const shown = series[datasetIndex];
              return `${shown?.name ?? ""}: ${shown?.texts[dataIndex] ?? "NULL"}`;
            },
          },
        },
      },
    },
  };
}
