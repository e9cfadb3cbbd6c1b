// Building blocks. Every string reaches the page as a text node or an attribute value, never as markup.

export const byId = (id) => document.getElementById(id);
export const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (name === "class") element.setAttribute(name, present([value]).join(" "));
    else if (value !== null && value !== undefined) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

// Children may be nested lists, in which false, null and "" are left out. So may `class`.
export const html = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
export const span = (classes, ...children) => html("span", { class: classes }, children);
export const div = (classes, ...children) => html("div", { class: classes }, children);
export const titleRow = (titles) => html("tr", { class: "label" }, titles.map((each) => html("td", {}, each)));

// Gives an element, or the one with an id, these children. A node that can stay does, and keeps its
// focus. Of its handlers, only `onclick` is renewed.
export const fill = (target, ...children) => update(typeof target === "string" ? byId(target) : target, html("div", {}, children));

function update(parent, model) {
  const wanted = [...model.childNodes];
  wanted.forEach((node, at) => {
    const old = parent.childNodes[at];
    if (!old) return parent.append(node);
    if (old.nodeName !== node.nodeName) return old.replaceWith(node);
    if (old.nodeType === Node.TEXT_NODE) return old.data === node.data || (old.data = node.data);
    for (const name of old.getAttributeNames()) if (!node.hasAttribute(name)) old.removeAttribute(name);
    for (const { name, value } of node.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    old.onclick = node.onclick;
    update(old, node);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

// JSON in "localStorage" or "sessionStorage", which a browser may forbid, or find full.
export const stored = {
  get(storage, key) {
    try {
      return JSON.parse(window[storage].getItem(key));
    } catch {
      return null;
    }
  },
  set(storage, key, value) {
    try {
      window[storage].setItem(key, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  },
};
