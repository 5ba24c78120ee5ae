// Shows the view that the address names.
import { el } from "./parts.js";
import { VIEWS } from "./views.js";
import { language, say, switchLanguage } from "./words.js";

const [nav, main, button] = ["nav", "main", "#language"].map((selector) => document.querySelector(selector));

function show() {
  // A token arrives in the fragment, which no server sees, and leaves the address at once.
  if (location.hash.startsWith("#token=")) {
    sessionStorage.setItem("token", decodeURIComponent(location.hash.slice("#token=".length)));
    history.replaceState(null, "", "#/search");
  }
  const [path, query] = location.hash.slice(2).split("?"), values = new URLSearchParams(query);
  const name = Object.hasOwn(VIEWS, path) ? path : "search", views = Object.keys(VIEWS).filter((view) => view !== "entity");
  document.documentElement.lang = language;
  document.title = [values.get("q"), say(views.includes(name) ? name : "search"), "kgneo"].filter(Boolean).join(" · ");
  button.textContent = say("other");
  nav.replaceChildren(...views.map((view) => el("a", { href: `#/${view}`, "aria-current": view === name && "page" }, say(view))));
  main.replaceChildren(...[VIEWS[name](Object.fromEntries(values), values)].flat());
  (values.size ? main : (main.querySelector("input") ?? main)).focus({ preventScroll: true });
}

button.addEventListener("click", () => { switchLanguage(); show(); button.focus(); });
addEventListener("hashchange", show);
show();
