// The tooltip of every chart. It lies over the page, as a low canvas has no room for Chart.js's own.
import {byId, fill, html} from './dom.js';

let pointer = {clientX: 0, clientY: 0};
addEventListener('pointermove', event => pointer = event);
addEventListener('pointerdown', event => pointer = event);

function lineOf(text, color) {
  return html('p', {}, color && html('span', {class: 'swatch', style: `background: ${color}`}), text);
}

/** Where something of this size goes: after the pointer, or before it if there is no room. */
const beside = (point, size, room) => point + size + 24 < room ? point + 14 : Math.max(0, point - size - 14);

export const hideTooltip = () => byId('tooltip').hidden = true;

/** Shows what Chart.js has put together. */
export function showTooltip({tooltip}) {
  if (tooltip.opacity === 0) return hideTooltip();
  const keyed = tooltip.body.length > 1;
  const body = tooltip.body.flatMap(({lines}, index) => {
    return lines.map(line => lineOf(line, keyed && tooltip.labelColors[index].backgroundColor));
  });
  const box = byId('tooltip');
  fill(box, html('strong', {}, tooltip.title.join(' ')), body, tooltip.footer.map(line => lineOf(line)));
  box.hidden = false;
  box.style.left = `${beside(pointer.clientX, box.offsetWidth, document.documentElement.clientWidth)}px`;
  box.style.top = `${beside(pointer.clientY, box.offsetHeight, innerHeight)}px`;
}
