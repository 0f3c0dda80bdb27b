import type { VNode } from 'preact';
import type { Phases } from '../../protocol/operations/console.js';
import type { Output } from '../../protocol/operations/operations.js';
import { oneLine } from '../../protocol/plain-text.js';
import { Card, Pending } from '../parts/layout.js';
import { go, hrefOf } from '../route.js';
import { useQuery } from '../service/use-query.js';
import { count, duration } from '../wording.js';
import type { Bars } from './draw-bars.js';
import { Plot } from './plot.js';

type Activity = Output<'show_activity'>;

const PHASES: (keyof Phases)[] = ['rework', 'review', 'decision', 'queue', 'gate'];

const UNITS = [
  { size: 86_400, name: 'days' },
  { size: 3600, name: 'h' },
  { size: 60, name: 'min' },
];

function timeBars(labels: string[], series: Bars['series']): Bars {
  const tallest = Math.max(...labels.map((_, bar) => series.reduce((sum, { values }) => sum + (values[bar] ?? 0), 0)));
  const unit = UNITS.find(({ size }) => tallest >= 3 * size) ?? { size: 1, name: 's' };
  return { labels, series, unit, format: duration, onPick: (id) => go(hrefOf(id)) };
}

function dailyBars({ days }: Activity): Bars {
  const style = { month: 'short', day: 'numeric', timeZone: 'UTC' } as const;
  return {
    labels: days.map(({ day }) => new Date(day).toLocaleDateString('en', style)),
    series: [
      { name: 'landed', colour: 'plot-good', values: days.map((day) => day.landed) },
      { name: 'refused', colour: 'plot-bad', values: days.map((day) => day.refused) },
      { name: 'withdrawn', colour: 'plot-queue', values: days.map((day) => day.withdrawn) },
    ],
    format: String,
  };
}

function phaseBars({ landed }: Activity): Bars {
  return timeBars(
    landed.map(({ task }) => task),
    PHASES.map((name) => ({ name, colour: `plot-${name}`, values: landed.map(({ seconds }) => seconds[name]) })),
  );
}

function gateBars({ gateRuns }: Activity): Bars {
  const of = (green: boolean): number[] => gateRuns.map((run) => (run.green === green ? run.seconds : 0));
  return timeBars(
    gateRuns.map(({ run }) => run),
    [
      { name: 'passed', colour: 'plot-good', values: of(true) },
      { name: 'failed', colour: 'plot-bad', values: of(false) },
    ],
  );
}

function FlakySteps({ steps }: { steps: Activity['flakySteps'] }): VNode {
  return (
    <Card title="Flaky steps">
      {steps.length === 0 ? (
        <p class="plot vacant">No step has needed a retry to pass. Steps are retried when the gate sets retries.</p>
      ) : (
        <ul class="shares">
          {steps.map(({ project, job, step, flaky, runs }) => (
            <li>
              <span class="grow">
                <strong>{oneLine(step)}</strong>{' '}
                <span class="soft">{job ? `${project} / ${oneLine(job)}` : project}</span>
              </span>
              <span class="soft">
                needed a retry in {flaky} of {count(runs, 'run')}
              </span>
              <span class="share" style={{ '--share': `${(100 * flaky) / runs}%` }} />
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}

export function Figures({ project, days }: { project?: string; days: number }): VNode {
  const query = useQuery('show_activity', {
    project,
    days,
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  });
  const activity = query.data;
  if (!activity) return <Pending query={query} />;
  const total = (of: 'landed' | 'refused' | 'withdrawn'): number =>
    activity.days.reduce((sum, day) => sum + day[of], 0);
  const median = (seconds: number | null): string => (seconds === null ? '–' : duration(seconds));
  const tiles = {
    Landed: total('landed').toLocaleString('en'),
    'Refused landings': total('refused').toLocaleString('en'),
    'Withdrawn landings': total('withdrawn').toLocaleString('en'),
    'Median time to land': median(activity.medianSecondsToLand),
    'Median green gate run': median(activity.medianGateSeconds),
  };
  return (
    <>
      <dl class="tiles">
        {Object.entries(tiles).map(([name, value]) => (
          <div class="card">
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <div class="columns even">
        <Plot
          title="Landings a day"
          each="Day"
          bars={dailyBars(activity)}
          whenEmpty="Nothing landed in this period. Approve a task, or choose a longer period."
        />
        <Plot
          title="From submit to landed"
          each="Task"
          bars={phaseBars(activity)}
          outOf={total('landed')}
          whenEmpty="Each task that lands gets a bar here, split by where its time went."
        />
        <Plot
          title="Gate time"
          each="Run"
          bars={gateBars(activity)}
          outOf={activity.gateRunCount}
          whenEmpty="The gate has not run in this period. It runs when work is submitted or approved."
        />
        <FlakySteps steps={activity.flakySteps} />
      </div>
    </>
  );
}
