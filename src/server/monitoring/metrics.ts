import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import { maySee, projectsSeenBy, SEES_ALL, type Viewer } from '../../broker/authority/sight.js';
import { outageOf } from '../../broker/settings/outages.js';
import type { Broker } from '../../broker/store/broker.js';
import { trailHead } from '../../broker/store/trail.js';
import {
  type Ending,
  gateRunsEnded,
  gaugesOf,
  landingsEnded,
  type ProjectGauges,
  refusalsMade,
} from '../../broker/views/metric-values.js';
import { listWorkers } from '../../runners/list-workers.js';

const buckets = [0.1, 0.5, 1, 5, 15, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200];
/** These series start at 0, since Prometheus sees no increase in the first sample of a counter. */
const LANDING_OUTCOMES = ['landed', 'merge-conflict', 'gate-failed', 'gate-timeout', 'gate-unavailable'];
const GATE_STATES = ['green', 'red', 'timeout', 'unavailable', 'cancelled'];

const GAUGES: Record<keyof ProjectGauges, [name: string, help: string]> = {
  openTasks: ['tasks_open', 'Open tasks'],
  openDecisions: ['decisions_open', 'Decisions about a project that wait for an answer'],
  queuedLandings: ['queue_length', 'Landings that are queued or gating'],
  queueAge: ['queue_age_seconds', 'How long the oldest landing has been in the queue'],
  runningGates: ['gate_runs_running', 'Gate runs that hold a slot'],
  paused: ['branches_paused', 'Protected branches that are paused'],
  drifted: ['branches_drifted', 'Protected branches that were moved outside Landgate'],
  red: ['branches_red', 'Protected branches whose tip fails the gate'],
  mirrorFailing: ['mirrors_failing', 'Mirrors whose last attempt failed'],
  forgeFailing: ['forges_failing', 'Forges whose pull requests cannot be followed'],
  mirrorDiverged: ['mirror_branches_diverged', 'Protected branches that upstream has moved on its own'],
  mirrorLag: ['mirror_lag_seconds', 'How long the oldest landing that upstream lacks has waited'],
};

function declare(registry: Registry, byProject: boolean) {
  const [project, pool] = byProject ? [['project'], ['pool']] : [[], []];
  const named = (name: string, help: string, labelNames: string[] = []) => {
    return { name: `landgate_${name}`, help, labelNames, registers: [registry] };
  };
  return {
    gauges: Object.entries(GAUGES).map(([field, [name, help]]) => {
      return { field: field as keyof ProjectGauges, gauge: new Gauge(named(name, help, project)) };
    }),
    outOfService: new Gauge(named('projects_out_of_service', 'Projects whose repository cannot be used', project)),
    landings: new Counter(named('landings_total', 'Landings that ended: landed, or the code', [...project, 'outcome'])),
    landingTime: new Histogram({ ...named('landing_seconds', 'From queued to landed', project), buckets }),
    gateRuns: new Counter(named('gate_runs_total', 'Gate runs that ended', [...project, 'state'])),
    gateTime: new Histogram({ ...named('gate_run_seconds', 'Green and red gate runs', project), buckets }),
    workers: new Gauge(named('workers', 'Workers that are there', pool)),
    workersFailing: new Gauge(named('workers_failing', 'Workers that could not carry out a run', pool)),
    emptyPools: new Gauge(named('worker_pools_empty', 'Pools that a gate names and that have no worker', pool)),
    refusals: new Counter(named('refusals_total', 'Refused calls and pushes', ['code'])),
    businessValid: new Gauge(named('business_valid', '1 if the business file on disk is the one in force')),
    memory: new Gauge(named('process_resident_memory_bytes', "The service's memory, without git and gates")),
    cpu: new Counter(named('process_cpu_seconds_total', "The service's processor time, without git and gates")),
    started: new Gauge(named('process_start_time_seconds', 'When the service started, in Unix time')),
  };
}

/** Read from the record at each scrape, so nothing else in the service counts, or pays when nobody scrapes. */
export class Metrics {
  readonly contentType = Registry.PROMETHEUS_CONTENT_TYPE;
  readonly #registry = new Registry();
  readonly #broker: Broker;
  readonly #byProject: boolean;
  readonly #viewer: Viewer;
  readonly #series: ReturnType<typeof declare>;
  /** The last event that has been counted. */
  #seq: number;

  /** With no viewer, the series are totals that name nothing. */
  constructor(broker: Broker, startSeq: number, viewer?: Viewer) {
    this.#broker = broker;
    this.#seq = startSeq;
    this.#byProject = !!viewer;
    this.#viewer = viewer ?? SEES_ALL;
    this.#series = declare(this.#registry, this.#byProject);
  }

  scrape(): Promise<string> {
    this.#readProjects();
    this.#countEvents();
    this.#readWorkers();
    this.#readService();
    return this.#registry.metrics();
  }

  #labels(project: string): { project?: string } {
    return this.#byProject ? { project } : {};
  }

  #readProjects(): void {
    const { gauges, outOfService, landings, gateRuns } = this.#series;
    const projects = projectsSeenBy(this.#broker.business, this.#viewer).map((project) => {
      return { project, labels: this.#labels(project), values: gaugesOf(this.#broker, project) };
    });
    for (const { field, gauge } of gauges) {
      gauge.reset();
      const isAge = GAUGES[field][0].endsWith('_seconds');
      if (isAge && !this.#byProject) gauge.set(Math.max(0, ...projects.map(({ values }) => values[field])));
      else for (const { labels, values } of projects) gauge.inc(labels, values[field]);
    }
    outOfService.reset();
    for (const { project, labels } of projects) {
      outOfService.inc(labels, outageOf(this.#broker, project) ? 1 : 0);
      for (const outcome of LANDING_OUTCOMES) landings.inc({ ...labels, outcome }, 0);
      for (const state of GATE_STATES) gateRuns.inc({ ...labels, state }, 0);
    }
  }

  #countEvents(): void {
    const { landings, landingTime, gateRuns, gateTime, refusals } = this.#series;
    const range = [this.#broker, this.#seq, trailHead(this.#broker).seq] as const;
    const isSeen = ({ project }: Ending): boolean => maySee(this.#viewer, project);
    for (const { project, outcome, seconds } of landingsEnded(...range).filter(isSeen)) {
      landings.inc({ ...this.#labels(project), outcome });
      if (outcome === 'landed') landingTime.observe(this.#labels(project), seconds ?? 0);
    }
    for (const { project, outcome: state, seconds } of gateRunsEnded(...range).filter(isSeen)) {
      gateRuns.inc({ ...this.#labels(project), state });
      if (state === 'green' || state === 'red') gateTime.observe(this.#labels(project), seconds ?? 0);
    }
    for (const { code, count } of refusalsMade(...range)) refusals.inc({ code }, count);
    this.#seq = range[2];
  }

  #readWorkers(): void {
    const { workers, workersFailing, emptyPools } = this.#series;
    for (const gauge of [workers, workersFailing, emptyPools]) gauge.reset();
    const listed = listWorkers(this.#broker, this.#viewer);
    for (const { pool, workers: count } of listed.pools) {
      const labels = this.#byProject ? { pool } : {};
      workers.inc(labels, count);
      workersFailing.inc(labels, listed.workers.filter((worker) => worker.pool === pool && worker.problem).length);
      emptyPools.inc(labels, count === 0 ? 1 : 0);
    }
  }

  #readService(): void {
    const { businessValid, memory, cpu, started } = this.#series;
    const { user, system } = process.cpuUsage();
    businessValid.set(this.#broker.businessProblem ? 0 : 1);
    memory.set(process.memoryUsage.rss());
    cpu.reset();
    cpu.inc((user + system) / 1e6);
    started.set(Math.round(performance.timeOrigin / 1000));
  }
}
