export const byId = (id) => document.getElementById(id);

/** Children that are strings become text, so users' names are never read as markup. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const hint = (text) => element("span", { className: "hint" }, text);
