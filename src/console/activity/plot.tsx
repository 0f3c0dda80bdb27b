import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { Card, Table } from '../parts/layout.js';
import { useTheme } from '../theme.js';
import type { Bars } from './draw-bars.js';

function Canvas({ title, bars }: { title: string; bars: Bars }): VNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const theme = useTheme();
  useEffect(() => {
    const drawn = import('./draw-bars.js').then(({ drawBars }) => canvas.current && drawBars(canvas.current, bars));
    return () => void drawn.then((chart) => chart?.destroy());
  }, [theme, JSON.stringify(bars)]);
  return (
    <div class="plot">
      <canvas ref={canvas} role="img" aria-label={`${title}, as bars. The figures follow as a table.`} />
    </div>
  );
}

interface PlotProps {
  title: string;
  /** What one bar stands for. */
  each: string;
  bars: Bars;
  /** How many there are, where only the latest have a bar. */
  outOf?: number;
  whenEmpty: string;
}

export function Plot({ title, each, bars, outOf = 0, whenEmpty }: PlotProps): VNode {
  if (!bars.series.some(({ values }) => values.some(Boolean))) {
    return (
      <Card title={title}>
        <p class="plot vacant">{whenEmpty}</p>
      </Card>
    );
  }
  const legend = bars.series.map(({ name, colour }) => (
    <span class="legend" style={{ '--swatch': `var(--${colour})` }}>
      {name}
    </span>
  ));
  return (
    <Card title={title} actions={legend}>
      <Canvas title={title} bars={bars} />
      {outOf > bars.labels.length && (
        <p class="soft">
          The latest {bars.labels.length} of {outOf.toLocaleString('en')}. The figures above count them all.
        </p>
      )}
      <details>
        <summary>As a table</summary>
        <Table label={title} columns={[each, ...bars.series.map(({ name }) => name)]}>
          {bars.labels.map((label, index) => (
            <tr>
              <th scope="row">{label}</th>
              {bars.series.map(({ values }) => (
                <td>{values[index] ? bars.format(values[index]) : '–'}</td>
              ))}
            </tr>
          ))}
        </Table>
      </details>
    </Card>
  );
}
