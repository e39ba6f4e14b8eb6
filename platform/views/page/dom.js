// Makes elements. Strings become text nodes and are never parsed, so no name can be taken for markup.

export const byId = id => document.getElementById(id);

const isPresent = value => value !== undefined && value !== null && value !== false;

/** Leaves out the children that are absent or false. */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat().filter(isPresent));
  return parent;
}

/** An attribute whose value is a function listens for that event. */
function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') {
      element.addEventListener(name, value);
    } else if (isPresent(value)) {
      element.setAttribute(name, value);
    }
  }
  return fill(element, ...children);
}

export function html(tag, attributes = {}, ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return furnish(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** An entry of a description list, or nothing if it has no value. */
export function fact(term, value, note) {
  if (value === undefined) return undefined;
  return html('div', {}, html('dt', {}, term), html('dd', {}, value, note && html('small', {}, note)));
}

export const swatch = color => html('span', {class: 'swatch', style: `background: var(--${color})`});

export const meter = percentage => html('span', {class: 'meter', style: `--share: ${percentage}%`});

export const absence = reason => html('p', {class: 'absent'}, reason);

/** Fills `parent` with a button for each option, of which `current` is pressed. */
export function showOptions(parent, options, current, pick) {
  const button = option => html('button', {'aria-pressed': `${option === current}`, click: () => pick(option)});
  fill(parent, options.map(option => fill(button(option), option.label)));
}
