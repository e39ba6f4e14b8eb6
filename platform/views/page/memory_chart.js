// The memory hierarchy as boxes, with the bytes that passed between them as arrows.
import {showAbsence, showIn} from './charts.js';
import {whyUnknown} from './data.js';
import {svg} from './dom.js';
import {bandwidth, bytes, percent} from './format.js';

const BOX_WIDTH = 76;
const GAP = 112;
const ARROW_HEAD = 11;
const THICKEST = 18;

// On a grid of columns, and of two rows 150 units high.
const BOXES = [
  {name: 'SMs', column: 0, row: 0, rows: 2},
  {name: 'L1', column: 1, row: 0, rows: 1, hitRate: 'l1_hit_rate'},
  {name: 'Shared', column: 1, row: 1, rows: 1},
  {name: 'L2', column: 2, row: 0, rows: 2, hitRate: 'l2_hit_rate'},
  {name: 'DRAM', column: 3, row: 0, rows: 2},
];
// Each has the figures `LEVEL_read_bytes` and `LEVEL_write_bytes`, and lies to the right of its column.
const LINKS = [
  {level: 'l1', column: 0, y: 75},
  {level: 'shared', column: 0, y: 225},
  {level: 'l2', column: 1, y: 75},
  {level: 'dram', column: 2, y: 150},
];

const leftOf = column => 1 + column * (BOX_WIDTH + GAP);

function box({name, column, row, rows, hitRate}, figures) {
  const [x, y] = [leftOf(column) + BOX_WIDTH / 2, 150 * row + 75 * rows];
  const hits = percent(figures[hitRate]);
  return svg('g', {}, [
    svg('rect', {x: leftOf(column), y: 150 * row + 6, width: BOX_WIDTH, height: 150 * rows - 12, rx: 8}),
    svg('text', {class: 'name', x, y}, name),
    hits && svg('text', {class: 'note', x, y: y + 17}, `${hits} hit`),
  ]);
}

/** Reads point at the SMs and have their text above; writes are the mirror image. */
function arrow({column, y: middle}, direction, carried, most, timeNs) {
  const side = direction === 'read' ? -1 : 1;
  const [x, y] = [leftOf(column) + BOX_WIDTH + GAP / 2, middle + side * 16];
  const half = (1.5 + (THICKEST - 1.5) * Math.sqrt(carried / most)) / 2;
  const [tail, neck, tip] = [-GAP / 2 + 4, GAP / 2 - 4 - ARROW_HEAD, GAP / 2 - 4].map(along => x + side * along);
  const outline = sign => [[tail, y + sign * half], [neck, y + sign * half], [neck, y + sign * (half + 4)]];
  const points = [...outline(-1), [tip, y], ...outline(1).reverse()].join(' ');
  const textY = y + (side < 0 ? -32 : 26);
  return svg('g', {}, [
    svg('polygon', {class: carried > 0 ? direction : 'unused', points}),
    carried > 0 && svg('text', {x, y: textY}, `${bytes(carried)} ${side < 0 ? 'read' : 'written'}`),
    carried > 0 && svg('text', {class: 'note', x, y: textY + 14}, bandwidth(carried / timeNs * 1e9)),
  ]);
}

export function showMemoryChart({figures}) {
  const flows = LINKS
                    .flatMap(link => ['read', 'write'].map(direction => {
                      return {link, direction, carried: figures[`${link.level}_${direction}_bytes`]};
                    }))
                    .filter(flow => flow.carried !== undefined);
  if (flows.length === 0) return showAbsence('memory', whyUnknown('memory traffic'));
  const most = Math.max(1, ...flows.map(flow => flow.carried));
  const frame = {viewBox: `0 0 ${leftOf(3) + BOX_WIDTH + 1} 300`, role: 'img', 'aria-label': 'Memory traffic'};
  showIn('memory', svg('svg', frame, [
           ...BOXES.map(each => box(each, figures)),
           ...flows.map(({link, direction, carried}) => arrow(link, direction, carried, most, figures.time_ns)),
         ]));
}
