// Bar charts of what has been chosen: its busiest units, its stalls and its energy.
import {barLabels, paint, POWER_COLORS, showAbsence, showChart} from './charts.js';
import {allKernels, board, run, sum, whyUnknown} from './data.js';
import {byId, showOptions} from './dom.js';
import {joules, percent} from './format.js';
import {labelOf, stallMeaning} from './terms.js';

const MOST_BARS = 12;

/** Each of `parts` has a `label`, `value` and `color`, and may have a `note`. */
function showBars(id, description, parts, format, max) {
  const writeValue = (context, bar, index) => {
    context.fillStyle = paint('text');
    context.fillText(format(parts[index].value), bar.x + 5, bar.y);
  };
  const dataset = {
    data: parts.map(part => part.value),
    backgroundColor: parts.map(part => paint(part.color)),
    maxBarThickness: 18,
    minBarLength: 2,
    borderRadius: 3,
  };
  showChart(id, description, {
    type: 'bar',
    data: {labels: parts.map(part => part.label), datasets: [dataset]},
    options: {
      indexAxis: 'y',
      layout: {padding: {right: 56}},
      interaction: {mode: 'index', axis: 'y', intersect: false},
      scales: {
        x: {display: max !== undefined, max: max ?? Math.max(...dataset.data), ticks: {stepSize: 25}},
        y: {grid: {display: false}, ticks: {autoSkip: false, color: paint('text')}},
      },
      plugins: {tooltip: {callbacks: {label: ({dataIndex, raw}) => parts[dataIndex].note ?? format(raw)}}},
    },
    plugins: [barLabels(writeValue)],
  });
}

/** Adds up those that do not fit. */
function withRest(parts) {
  if (parts.length <= MOST_BARS) return parts;
  const rest = parts.slice(MOST_BARS - 1);
  const note = rest.map(part => part.label).join(', ');
  const others = {label: `${rest.length} others`, value: sum(rest.map(part => part.value)), color: 'rule', note};
  return [...parts.slice(0, MOST_BARS - 1), others];
}

function showUnits(figures) {
  const parts = figures.ranked('unit').slice(0, MOST_BARS).map(({name, value}, rank) => {
    return {label: labelOf(name), value, color: rank === 0 ? 'orange' : 'blue'};
  });
  if (parts.length === 0) return showAbsence('units', whyUnknown('the use of units'));
  showBars('units', 'How near each unit came to its peak', parts, percent, Math.max(100, parts[0].value));
}

function showStalls(figures) {
  const stalls = figures.ranked('stall');
  if (stalls.length === 0) return showAbsence('stalls', whyUnknown('stalls'));
  const slots = sum(stalls.map(stall => stall.value));
  const parts = stalls.map(({name, value}) => {
    const color = name === 'selected' ? 'green' : 'red';
    return {label: labelOf(name), value: 100 * value / slots, color, note: stallMeaning(name)};
  });
  showBars('stalls', 'Issue slots by stall reason', withRest(parts), percent);
}

const KERNELS_ONLY = {
  label: 'Kernels'
};
const WHOLE_RUN = {
  label: 'Whole run'
};

/** For all kernels, it can take in copies and idle time too. */
function showEnergy(item, spender = KERNELS_ONLY) {
  const spenders = item === allKernels && board ? [KERNELS_ONLY, WHOLE_RUN] : [];
  showOptions(byId('spender'), spenders, spender, picked => showEnergy(item, picked));
  const figures = spender === WHOLE_RUN ? board : item.figures;
  const parts = figures.ranked('energy').map(({name, value}) => {
    const group = run.power_group_of[name];
    const note =
        `${percent(100 * value / figures.energy_j)} of the energy. In the timeline: ${run.power_groups[group]}`;
    return {label: labelOf(name), value, color: POWER_COLORS[group], note};
  });
  if (parts.length === 0) {
    return showAbsence('energy', whyUnknown(figures.energy_j === undefined ? 'energy' : 'components'));
  }
  showBars('energy', 'Energy by component', withRest(parts), joules);
}

export function showBreakdowns(item) {
  showUnits(item.figures);
  showStalls(item.figures);
  showEnergy(item);
}
