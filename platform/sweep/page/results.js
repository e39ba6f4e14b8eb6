// The rows of results.csv, and what can be plotted of them.
import {byId} from '../../views/page/dom.js';
import {duration, joules, watts} from '../../views/page/format.js';

const table = JSON.parse(byId('data').textContent);
const namesOf = kind => table.names.filter((_, index) => table.kinds[index] === kind);
const places = new Map(table.names.map((name, index) => [name, index]));

export const title = table.title;
export const keys = namesOf('key');

class Row {
  constructor(cells) {
    this.cells = cells;
  }
  get(name) {
    return this.cells[places.get(name)] ?? undefined;
  }
  get settings() {
    return keys.map(key => `${key}=${this.get(key) ?? ''}`);
  }
  get name() {
    return [this.get('workload'), ...this.settings, this.get('status')].join(' ');
  }
}

export const rows = table.rows.map(cells => new Row(cells));
export const workloads = [...new Set(rows.map(row => row.get('workload')))].map(label => {
  return {label, rows: rows.filter(row => row.get('workload') === label)};
});

export const plainNumber = value => value.toLocaleString('en-US', {maximumSignificantDigits: 4});

function spanOf(label, prefix) {
  return {
    label,
    time: {label: 'Time', name: `${prefix}time_ns`, format: duration},
    energy: {label: 'Energy', name: `${prefix}energy_j`, format: joules},
    power: {label: 'Power', name: `${prefix}avg_power_w`, format: watts},
    front: `${prefix}pareto`,
  };
}

export const SPANS = [spanOf('Whole run', ''), spanOf('Kernels only', 'kernel_')];
export const AREA = {
  label: 'Area (estimate)',
  name: 'area_mm2_estimate',
  format: value => `${plainNumber(value)} mm²`
};
export const METRICS = namesOf('metric').map(name => ({label: name, name, format: plainNumber}));

/** The rows that went well and have these measures. */
export function measured(some, ...measures) {
  return some.filter(row => row.get('status') === 'ok' && measures.every(({name}) => row.get(name) !== undefined));
}
