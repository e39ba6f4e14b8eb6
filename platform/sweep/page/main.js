// Puts a sweep's page together.
import {applyTheme} from '../../views/page/charts.js';
import {byId, fact, fill, html, showOptions} from '../../views/page/dom.js';
import {count, counted} from '../../views/page/format.js';
import {Table} from '../../views/page/table.js';

import {showPareto, showSensitivity} from './plots.js';
import {AREA, keys, METRICS, rows, SPANS, title, workloads} from './results.js';

const withStatus = (...statuses) => rows.filter(row => statuses.includes(row.get('status')));

function showTotals() {
  byId('title').textContent = title;
  const [wrong, pending] = [withStatus('failed', 'timeout'), withStatus('pending')];
  fill(byId('totals'), [
    fact('Workloads', count(workloads.length)),
    fact('Points', count(rows.length / workloads.length)),
    fact('Runs that went well', count(withStatus('ok').length)),
    fact('Failed or timed out', count(wrong.length)),
    fact('Excluded', count(withStatus('excluded').length)),
  ]);
  fill(byId('notices'), pending.length > 0 && html('p', {class: 'notice'}, `${counted(pending.length, 'run')} to go.`));
}

function tabsOf() {
  const columnOf = ({label, name, format}) => ({title: label, format, value: row => row.get(name)});
  function plain(name, label = name) {
    const isText = rows.some(row => typeof row.get(name) === 'string');
    return {
      title: label,
      isText,
      value: row => row.get(name),
      format: value => html('span', {title: value}, `${value}`)
    };
  }
  const [whole, kernels] = SPANS;
  const ofKernels = ['time', 'energy', 'power'].map(measure => ({...kernels[measure], label: `Kernel ${measure}`}));
  const all = [
    plain('workload', 'Workload'),
    ...keys.map(key => plain(key)),
    plain('status', 'Status'),
    ...[whole.time, whole.energy, whole.power, ...ofKernels, AREA, ...METRICS].map(columnOf),
    plain('reason', 'Reason'),
    plain('folder', 'Folder'),
  ];
  function tabOf(label, items) {
    const columns = all.filter(({value}) => items.some(row => value(row) !== undefined));
    return {label: `${label} (${count(items.length)})`, items, columns, order: {column: all[0], descending: false}};
  }
  return [
    tabOf('All', rows),
    tabOf('Pareto front', rows.filter(row => row.get(whole.front))),
    tabOf('Front of kernels only', rows.filter(row => row.get(kernels.front))),
    tabOf('Failed', withStatus('failed', 'timeout')),
  ].filter(tab => tab.items.length > 0);
}

function main() {
  const listing = new Table(tabsOf(), row => listing.show(row));
  const chosen = {workload: workloads[0], span: SPANS[0], measure: 0};

  function findRow(row) {
    listing.show(row);
    byId('table').querySelector('[aria-current]')?.scrollIntoView({block: 'nearest'});
  }

  function draw(change = {}) {
    const {workload, span, measure} = Object.assign(chosen, change);
    const measures = [span.time, span.energy, span.power, AREA, ...METRICS];
    applyTheme();
    showOptions(byId('workloads'), workloads, workload, picked => draw({workload: picked}));
    showOptions(byId('spans'), SPANS, span, picked => draw({span: picked}));
    showOptions(byId('measures'), measures, measures[measure], picked => draw({measure: measures.indexOf(picked)}));
    showPareto(workload.rows, span, findRow);
    showSensitivity(workload.rows, measures[measure], findRow);
  }

  byId('sensitivity').hidden = keys.length === 0;
  showTotals();
  draw();
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => draw());
}

main();
