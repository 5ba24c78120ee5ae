// The API, and the pieces that views are made of. Text only ever becomes text nodes, never markup.
import { language, say } from "./words.js";

function fill(node, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

export const el = (tag, properties = {}, ...children) => fill(document.createElement(tag), properties, children);
export const svg = (tag, properties = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);

const encoded = (values) =>
  new URLSearchParams(Object.entries(values).flatMap(([name, own]) =>
    [own].flat().filter((one) => one != null && one !== "").map((one) => [name, one])));

export const address = (view, values = {}) => `#/${view}?${encoded(values)}`;

export async function api(name, values, post = false) {
  const token = sessionStorage.getItem("token");
  const headers = {
    "Accept-Language": language,
    ...(token && { Authorization: `Bearer ${token}` }),
    ...(post && { "Content-Type": "application/json" }),
  };
  const request = post ? fetch(`api/${name}`, { method: "POST", headers, body: JSON.stringify(values) })
    : fetch(`api/${name}?${encoded(values)}`, { headers });
  const response = await request.catch(() => { throw new Error(say("offline")); });
  const body = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(body.error ?? response.statusText);
  return body;
}

export const state = (...children) => el("section", { class: "state" }, children);
export const panel = (title, ...children) => el("section", {}, title && el("h2", {}, title), children);
export const entity = (one) => el("a", { href: address("entity", { id: one.id }) }, one.name);
export const listed = (nodes) => nodes.flatMap((node, at) => (at ? [", ", node] : [node]));
export const chips = (nodes) => el("div", { class: "chips" }, nodes);
export const list = (rows) => el("ol", {}, rows.map(([first, ...rest]) => el("li", {}, el("div", {}, first), rest)));
export const why = (one, count = 2) =>
  one.reasons.filter((reason) => reason.value > 0).slice(0, count).map((reason) => el("small", {}, reason.text));

// A place that shows that it is loading, and then what `make` gives, or its error.
export function later(make) {
  const place = el("div", { "aria-live": "polite" });
  const run = async () => {
    place.replaceChildren(el("section", { class: "state loading", role: "status" }, say("loading")));
    try {
      place.replaceChildren(...[await make()].flat(Infinity).filter(Boolean));
    } catch (error) {
      place.replaceChildren(el("section", { class: "state error", role: "alert" },
        el("h1", {}, say("failed")), el("p", {}, error.message), el("button", { type: "button", onclick: run }, say("retry"))));
    }
  };
  run();
  return place;
}

export function field(name, label, value, completing = false) {
  const input = el("input", { name, value, autocomplete: "off", maxlength: 1000 });
  return el("label", {}, label, input, completing && completion(input));
}

let completions = 0;

function completion(input) {
  const options = el("ul", { role: "listbox", id: `options-${++completions}`, hidden: true });
  fill(input, { role: "combobox", "aria-controls": options.id, "aria-autocomplete": "list", "aria-expanded": "false" }, []);
  let chosen = -1, timer;
  const show = (found) => {
    chosen = -1;
    options.replaceChildren(...found.map((one, at) => el("li", {
      role: "option", id: `${options.id}-${at}`,
      onmousedown: () => { input.value = one.name; input.form.requestSubmit(); },
    }, one.name)));
    options.hidden = !found.length;
    input.setAttribute("aria-expanded", found.length > 0);
  };
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(async () => {
      const text = input.value;
      const found = text.trim() ? await api("complete", { text, k: 7 }).catch(() => null) : null;
      if (text === input.value && document.activeElement === input) show(found?.results ?? []);
    }, 100);
  });
  input.addEventListener("blur", () => show([]));
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key], rows = [...options.children];
    if (event.key === "Escape") show([]);
    if (!step || !rows.length || event.isComposing) return;
    event.preventDefault();
    chosen = (Math.max(chosen, step < 0 ? 0 : -1) + step + rows.length) % rows.length;
    rows.forEach((row, at) => row.setAttribute("aria-selected", at === chosen));
    input.value = rows[chosen].textContent;
    input.setAttribute("aria-activedescendant", rows[chosen].id);
  });
  return options;
}

// Submitting goes to the view's address, with the fields' values after those that are `kept`.
export function form(view, fields, kept = {}) {
  const onsubmit = (event) => {
    event.preventDefault();
    const data = new FormData(event.target);
    location.hash = address(view, { ...kept, ...Object.fromEntries([...data.keys()].map((name) => [name, data.getAll(name)])) });
  };
  return el("form", { onsubmit }, fields, el("button", { type: "submit" }, say("go")));
}

export function trend(one) {
  const top = Math.max(...one.history, 1);
  const bars = one.history.map((count, at) =>
    svg("rect", { x: 8 * at, width: 6, y: 31 - (30 * count) / top, height: 1 + (30 * count) / top }));
  const label = say("history") + one.history.join(", ");
  return [el("small", { class: one.trend }, say(one.trend)),
    bars.length > 0 && svg("svg", { class: "spark", viewBox: "0 0 112 32", role: "img", "aria-label": label }, bars)];
}
