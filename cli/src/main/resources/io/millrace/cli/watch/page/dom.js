// Builds the page's elements. Text only ever becomes a text node, so no key, label or message can become markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function button(className, text, action) {
  const made = element("button", className, text);
  made.type = "button";
  made.addEventListener("click", action);
  return made;
}

export function toned(node, tone) {
  node.dataset.tone = tone;
  return node;
}

/** Leaves equal text alone, so that a selection in it stays and a screen reader does not repeat it. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

const keys = new WeakMap();

/** Makes a node's children stand for the items, and keeps those whose key is still there. */
export function sync(parent, items, keyOf, create) {
  const kept = new Map([...parent.children].map((child) => [keys.get(child), child]));
  const wanted = items.map((item) => {
    const key = keyOf(item);
    const child = kept.get(key) ?? create(item);
    kept.delete(key);
    keys.set(child, key);
    return child;
  });
  const staying = new Set(wanted);
  for (const child of [...parent.children]) if (!staying.has(child)) child.remove();
  wanted.forEach((child, index) => {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  });
}
