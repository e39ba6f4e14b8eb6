// The Pareto front, and a plot for each swept key.
import {faded, paint, showAbsence, showChart} from '../../views/page/charts.js';
import {byId, fill, html} from '../../views/page/dom.js';

import {AREA, keys, measured} from './results.js';

const MOST_DOTS = 3000;
const MOST_MEANS = 12;
const LEAST_COMPARABLE = 0.25;

/** Every so many, in a stride that does not fall in step with a grid. */
function thinned(dots) {
  return dots.length <= MOST_DOTS ? dots :
                                    dots.filter((_, index) => index * 0.6180339887 % 1 < MOST_DOTS / dots.length);
}

const axisOf = ({label, format}) =>
    ({title: {display: true, text: label}, ticks: {callback: format, maxTicksLimit: 7}});

/** Options under which a dot tells of its row, and a click chooses that. */
function pickingOptions(measures, choose) {
  const known = row => measures.filter(({name}) => row.get(name) !== undefined);
  const callbacks = {
    title: ([hit]) => hit?.raw.row.settings.join(', '),
    label: ({raw: {row}}) => known(row).map(({label, name, format}) => `${label}: ${format(row.get(name))}`),
  };
  return {
    interaction: {mode: 'nearest'},
    onClick(_, [hit], chart) {
      const row = hit && chart.data.datasets[hit.datasetIndex].data[hit.index].row;
      if (row) choose(row);
    },
    plugins: {tooltip: {callbacks, filter: (hit, index) => index === 0 && hit.raw.row}},
  };
}

const dotsOf = (label, dots) =>
    ({label, data: thinned(dots), backgroundColor: faded('blue'), borderColor: paint('blue')});

function lineThrough(label, data) {
  return {label, data, showLine: true, borderWidth: 2, borderColor: paint('orange'), backgroundColor: paint('orange')};
}

export function showPareto(rows, {time, energy, power, front}, choose) {
  const dots = measured(rows, time, energy).map(row => ({x: row.get(time.name), y: row.get(energy.name), row}));
  if (dots.length === 0) return showAbsence('pareto', 'No point of this workload has both a time and an energy.');
  const best = dots.filter(({row}) => row.get(front)).sort((a, b) => a.x - b.x);
  const options = pickingOptions([time, energy, power, AREA], choose);
  options.plugins.legend = {display: true, labels: {usePointStyle: true}};
  showChart('pareto', 'Energy against time', {
    type: 'scatter',
    data: {
      datasets: [
        {...lineThrough('Pareto front', best), pointRadius: 4.5},
        dotsOf('Other points', dots.filter(({row}) => !row.get(front))),
      ],
    },
    options: {...options, scales: {x: axisOf(time), y: axisOf(energy)}},
  });
}

/** For each x, or for each band of them if there are many. */
function meansOf(dots) {
  const distinct = [...new Set(dots.map(({x}) => x))].sort((a, b) => a - b);
  const bandOf = new Map(distinct.map((x, rank) => [x, Math.floor(rank * MOST_MEANS / distinct.length)]));
  const bands = [];
  for (const dot of dots) (bands[bandOf.get(dot.x)] ??= []).push(dot);
  const mean = (band, axis) => band.reduce((sum, dot) => sum + dot[axis], 0) / band.length;
  return bands.filter(Boolean).map(band => ({x: mean(band, 'x'), y: mean(band, 'y')}));
}

/**
 * The dots whose other keys occur with every x, so that an excluded or failed point does not skew a mean.
 * Random points have no such partners, and all count.
 */
function comparable(dots, key, distinct) {
  const groups = new Map();
  for (const dot of dots) {
    const others = JSON.stringify(keys.filter(other => other !== key).map(other => dot.row.get(other)));
    if (!groups.has(others)) groups.set(others, new Map());
    groups.get(others).set(dot.x, dot);
  }
  const complete = [...groups.values()].filter(group => group.size === distinct).flatMap(group => [...group.values()]);
  return complete.length >= dots.length * LEAST_COMPARABLE ? complete : dots;
}

function showKey(id, key, rows, measure, choose) {
  const values = [...new Set(rows.map(row => row.get(key)))];
  const isNumeric = values.every(value => typeof value === 'number');
  const places = new Map(values.map((value, index) => [value, isNumeric ? value : index]));
  const dots = rows.map(row => ({x: places.get(row.get(key)), y: row.get(measure.name), row}));

  const x = {title: {display: true, text: key}, offset: true};
  if (!isNumeric || values.length <= MOST_MEANS) {
    const ticks = [...places.values()].sort((a, b) => a - b);
    x.afterBuildTicks = axis => axis.ticks = ticks.map(value => ({value}));
    x.ticks = {callback: place => `${isNumeric ? place : values[place] ?? ''}`};
    [x.min, x.max] = [ticks[0], ticks.at(-1)];
  }
  const means = {
    ...lineThrough('Mean', meansOf(comparable(dots, key, values.length))),
    showLine: isNumeric,
    pointRadius: isNumeric ? 2 : 5
  };
  showChart(id, `${measure.label} against ${key}`, {
    type: 'scatter',
    data: {datasets: [means, dotsOf('Points', dots)]},
    options: {...pickingOptions([measure], choose), scales: {x, y: axisOf(measure)}},
  });
}

export function showSensitivity(someRows, measure, choose) {
  const rows = measured(someRows, measure);
  if (!byId('keys').firstChild)
    fill(byId('keys'), keys.map((_, index) => html('div', {id: `key${index}`, class: 'plot'})));
  keys.forEach((key, index) => {
    if (rows.length === 0) return showAbsence(`key${index}`, `No point has a value for ${key}.`);
    showKey(`key${index}`, key, rows, measure, choose);
  });
}
