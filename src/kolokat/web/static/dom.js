// Building pages. Strings always become text nodes, so nothing that users wrote is ever parsed as HTML.

/** An element from "tag.class.class", optional attributes and `on…` listeners, and children. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("aria-") || name.startsWith("data-")) element.setAttribute(name, value ?? "");
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}

/** Replace an element's children. Lists are flattened, and false and null are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

export const button = (text, onclick, look = "") => h(`button${look}`, { type: "button", onclick }, text);
export const key = (name) => h("kbd", { "aria-hidden": true }, name);
export const check = (text, attributes) => h("label.check", h("input", { type: "checkbox", ...attributes }), text);

export function field(text, control, hint) {
  control.setAttribute("aria-label", text);
  if (hint) control.setAttribute("aria-description", hint);
  return h("label.field", h("span", text), control, hint && h("small", hint));
}

export const options = (pairs, chosen) =>
  pairs.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
export const select = (attributes, pairs, chosen) => h("select", attributes, options(pairs, chosen));

/** A form whose `submit` gets its data, and whose buttons rest until that ends. */
export function form(look, submit, ...children) {
  const element = h(`form${look}`, children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    whileBusy(element.querySelector("button:not([type])"), () => submit(new FormData(element), element));
  });
  return element;
}

export async function whileBusy(control, work) {
  if (control?.ariaBusy === "true") return;
  if (control) control.ariaBusy = "true";
  try {
    await work();
  } finally {
    if (control) control.ariaBusy = "false";
  }
}

/** `numeric` says which columns are set to the right. It scrolls, so the keyboard can reach it. */
export function table(name, head, rows, numeric = () => false) {
  const cells = (tag, row) =>
    h(
      "tr",
      row.map((cell, at) => h(numeric(at) ? `${tag}.number` : tag, cell)),
    );
  const inner = h(
    "table",
    h("thead", cells("th", head)),
    h(
      "tbody",
      rows.map((row) => cells("td", row)),
    ),
  );
  return h("div.table", { tabindex: 0, role: "group", "aria-label": name }, inner);
}

/** A button that opens the file chooser. */
export function chooser(text, attributes, take, look = "") {
  const input = h("input", { type: "file", hidden: true, ...attributes });
  input.addEventListener("change", () => {
    const files = [...input.files];
    input.value = "";
    if (files.length) take(files);
  });
  return [button(text, () => input.click(), look), input];
}

/** Whether a key belongs to a control, and so is no shortcut. */
export const isTyping = (event) => event.target.matches("input, textarea, select, dialog, dialog *");
