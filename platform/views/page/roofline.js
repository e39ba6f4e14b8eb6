// Work for each byte against work for each second, under the limits of the units and of each level of memory.
import {faded, labelFont, paint, showAbsence, showChart} from './charts.js';
import {kernels, largestFirst, peaks, sum, whyUnknown} from './data.js';
import {byId, showOptions} from './dom.js';
import {bandwidth, inUnit, shortened} from './format.js';

const MOST_KERNELS = 50;

const LEVELS = [
  {key: 'l1', label: 'L1', color: 'teal', pointStyle: 'triangle'},
  {key: 'l2', label: 'L2', color: 'purple', pointStyle: 'rect'},
  {key: 'dram', label: 'DRAM', color: 'orange', pointStyle: 'circle'},
];
// Each key names a figure and a peak.
const FLOATING_POINT = {
  label: 'FLOP',
  unit: 'FLOP',
  roofs: {fp64: 'FP64', fp32: 'FP32', fp16: 'FP16', tensor: 'Tensor'},
};
const INSTRUCTIONS = {
  label: 'Instructions',
  unit: 'inst',
  roofs: {issued: 'Issue'}
};

const workOf = (figures, measure) => sum(Object.keys(measure.roofs).map(key => figures[key]));

function pointOf(item, measure, {key}) {
  const {figures} = item;
  const work = workOf(figures, measure);
  const moved = figures[`${key}_read_bytes`] + figures[`${key}_write_bytes`];
  return work > 0 && moved > 0 ? [{x: work / moved, y: work / figures.time_ns * 1e9, item}] : [];
}

/** From the power of ten below the values to the one above, with a label at each. */
function decadeAxis(values, title, format) {
  const low = Math.floor(Math.log10(Math.min(...values) / 1.5));
  const high = Math.ceil(Math.log10(Math.max(...values) * 1.5));
  return {
    type: 'logarithmic',
    min: 10 ** low,
    max: 10 ** high,
    title: {display: true, text: title},
    ticks: {callback: value => format(value), maxRotation: 0},
    afterBuildTicks: axis => axis.ticks = Array.from({length: high - low + 1}, (_, i) => ({value: 10 ** (low + i)})),
  };
}

/** A plugin that names each level roof at its right end. */
function roofLabels(roofs, format) {
  return {
    id: 'roofLabels',
    afterDatasetsDraw({ctx: context, chartArea, scales}) {
      context.save();
      Object.assign(context, {font: labelFont(), fillStyle: paint('text'), textAlign: 'right', textBaseline: 'bottom'});
      let above = -Infinity;
      for (const {label, peak} of largestFirst(roofs, roof => roof.peak)) {
        above = Math.max(scales.y.getPixelForValue(peak) - 1, above + 15);
        context.fillText(`${label} ${format(peak)}`, chartArea.right - 4, above);
      }
      context.restore();
    },
  };
}

function roofLine(data, color) {
  return {data, showLine: true, borderColor: paint(color), borderWidth: 1.5, pointRadius: 0, pointHitRadius: 0};
}

function draw(item, measure, choose) {
  const others = largestFirst(kernels, kernel => kernel.figures.time_ns)
                     .slice(0, MOST_KERNELS)
                     .filter(kernel => kernel.figures !== item.figures);
  const markers = LEVELS.map(level => {
    const data = [item, ...others].flatMap(each => pointOf(each, measure, level));
    return {
      label: `${level.label} ${bandwidth(peaks[level.key])}`,
      level,
      data,
      pointStyle: level.pointStyle,
      backgroundColor: paint(level.color),
      pointBackgroundColor: data.map(point => (point.item === item ? paint : faded)(level.color)),
      pointRadius: data.map(point => point.item === item ? 7 : 4),
      pointHoverRadius: 8,
      borderWidth: 0,
    };
  });
  const points = markers.flatMap(marker => marker.data);
  if (!points.some(point => point.item === item)) {
    return showAbsence('roofline', 'There is no point to plot, as there was no traffic to the caches.');
  }

  const roofs = Object.entries(measure.roofs)
                    .filter(([key]) => peaks[key] > 0 && points.some(point => point.item.figures[key] > 0))
                    .map(([key, label]) => ({label, peak: peaks[key]}));
  const top = Math.max(...roofs.map(roof => roof.peak));
  const ridges = LEVELS.map(level => top / peaks[level.key]);
  const rate = inUnit(`${measure.unit}/s`);
  const intensity = value => value.toLocaleString('en-US', {maximumSignificantDigits: 3});
  const x = decadeAxis(
      [...points.map(point => point.x), ...ridges.flatMap(ridge => [ridge / 4, ridge * 4])], `${measure.unit} / byte`,
      intensity);
  const y = decadeAxis([...points.map(point => point.y), top], `${measure.unit} / s`, inUnit('', {trimmed: true}));
  const slopes = LEVELS.map(({key, color}, index) => {
    return roofLine([{x: x.min, y: x.min * peaks[key]}, {x: ridges[index], y: top}], color);
  });
  const ceilings = roofs.map(({peak}) => roofLine([{x: peak / peaks.l1, y: peak}, {x: x.max, y: peak}], 'slate'));

  const callbacks = {
    title: ([hit]) => hit && shortened(hit.raw.item.name, 80),
    label: ({raw, dataset}) => `${rate(raw.y)}, ${intensity(raw.x)} ${measure.unit} a byte of ${dataset.level.label}`,
  };
  showChart('roofline', 'Roofline', {
    type: 'scatter',
    data: {datasets: [...markers, ...slopes, ...ceilings]},
    options: {
      scales: {x, y},
      interaction: {mode: 'nearest'},
      onClick(_, [hit]) {
        const point = markers[hit?.datasetIndex]?.data[hit.index];
        if (point) setTimeout(choose, 0, point.item);  // Choosing destroys this chart, which must finish first.
      },
      plugins: {
        legend: {display: true, labels: {usePointStyle: true, filter: entry => entry.datasetIndex < markers.length}},
        tooltip: {callbacks, filter: hit => hit.raw.item},
      },
    },
    plugins: [roofLabels(roofs, rate)],
  });
}

/** Counts floating-point operations if there are any, and otherwise instructions. */
export function showRoofline(item, choose, wanted) {
  const measures = [FLOATING_POINT, INSTRUCTIONS].filter(measure => workOf(item.figures, measure) > 0);
  const measure = wanted ?? measures[0];
  showOptions(byId('work'), measures, measure, picked => showRoofline(item, choose, picked));
  if (!measure) return showAbsence('roofline', whyUnknown('operations'));
  draw(item, measure, choose);
}
