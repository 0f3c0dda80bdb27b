import { BarController, BarElement, CategoryScale, Chart, LinearScale, Tooltip } from 'chart.js';

Chart.register(BarController, BarElement, CategoryScale, LinearScale, Tooltip);

export interface Bars {
  labels: string[];
  /** Stacked in this order. `colour` names a CSS variable. */
  series: { name: string; colour: string; values: number[] }[];
  format: (value: number) => string;
  /** The axis counts in this many of the values, so that its ticks are round: 60 for seconds shown as minutes. */
  unit?: { size: number; name: string };
  onPick?: (label: string) => void;
}

export function drawBars(canvas: HTMLCanvasElement, { labels, series, format, unit, onPick }: Bars): Chart {
  const style = getComputedStyle(canvas);
  const colour = (name: string): string => style.getPropertyValue(`--${name}`);
  const size = unit?.size ?? 1;
  Chart.defaults.font.family = style.fontFamily;
  Chart.defaults.color = colour('soft');
  return new Chart(canvas, {
    type: 'bar',
    data: {
      labels,
      datasets: series.map((one) => ({
        label: one.name,
        data: one.values.map((value) => value / size),
        backgroundColor: colour(one.colour),
        maxBarThickness: 32,
        borderRadius: 2,
      })),
    },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: 'index', intersect: false },
      onClick: (_event, [bar]) => bar && onPick?.(labels[bar.index] ?? ''),
      scales: {
        x: {
          stacked: true,
          grid: { display: false },
          border: { color: colour('line') },
          ticks: { maxRotation: 0, autoSkipPadding: 16 },
        },
        y: {
          stacked: true,
          grid: { color: colour('line') },
          border: { display: false },
          ticks: {
            maxTicksLimit: 5,
            precision: unit ? 2 : 0,
            callback: (value) => (unit && value ? `${value} ${unit.name}` : value),
          },
        },
      },
      plugins: {
        tooltip: {
          filter: (item) => item.raw !== 0,
          callbacks: { label: (item) => ` ${item.dataset.label}: ${format((item.raw as number) * size)}` },
        },
      },
    },
  });
}
