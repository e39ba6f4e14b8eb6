// What all charts share: the theme, a place on the page, and labels on bars.
import {absence, byId, fill, html} from './dom.js';
import {hideTooltip, showTooltip} from './tooltip.js';

const theme = getComputedStyle(document.documentElement);

/** The current value of a colour of page.css. */
export const paint = color => theme.getPropertyValue(`--${color}`).trim();

export const faded = color => `${paint(color)}50`;

/** In the order of `run.power_groups`. */
export const POWER_COLORS = ['static', 'sm', 'memory'].flatMap(family => [1, 2, 3].map(shade => `${family}-${shade}`));

/** For the charts that are made from now on. */
export function applyTheme() {
  Chart.defaults.set({
    animation: false,
    maintainAspectRatio: false,
    color: paint('muted'),
    borderColor: paint('rule'),
    font: {family: getComputedStyle(document.body).fontFamily, size: 11},
  });
  Chart.defaults.set('plugins.legend', {display: false, align: 'end', labels: {boxWidth: 9, boxHeight: 9}});
  Chart.defaults.set('plugins.tooltip', {enabled: false, external: showTooltip});
}

/** Replaces what the element `id` shows. */
export function showIn(id, content) {
  const canvas = byId(id).querySelector('canvas');
  if (canvas) Chart.getChart(canvas).destroy();
  hideTooltip();
  fill(byId(id), content);
}

export const showAbsence = (id, reason) => showIn(id, absence(reason));

export function showChart(id, description, config) {
  const canvas = html('canvas', {role: 'img', 'aria-label': description});
  showIn(id, canvas);
  return new Chart(canvas, config);
}

export const labelFont = () => Chart.helpers.toFont(Chart.defaults.font).string;

/** A plugin that lets `write(context, bar, index)` put text on the bars of a chart with one dataset. */
export function barLabels(write) {
  return {
    id: 'barLabels',
    afterDatasetsDraw(chart) {
      const context = chart.ctx;
      context.save();
      context.font = labelFont();
      context.textBaseline = 'middle';
      chart.getDatasetMeta(0).data.forEach((bar, index) => write(context, bar, index));
      context.restore();
    },
  };
}
