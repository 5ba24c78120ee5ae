// One function for each address. It takes the address's values, and returns the view's nodes.
import { relationGraph } from "./graph.js";
import { address, api, chips, el, entity, field, form, later, list, listed, panel, state, trend, why } from "./parts.js";
import { language, say } from "./words.js";

const PAGE = 10;
const empty = (found) => state(el("p", {}, say("nothing")), el("small", {}, found.notes.join(" ")));
const columns = (left, right) => el("div", { class: "columns" }, el("div", {}, left), el("div", {}, right));

function card(found) {
  const rows = Map.groupBy(found.facts, (fact) => (fact.head === found.id ? fact.relation_name : `← ${fact.relation_name}`));
  const far = (fact) => entity(fact.head === found.id ? { id: fact.tail, name: fact.tail_name } : { id: fact.head, name: fact.head_name });
  const details = (fact) => Object.entries(fact.properties).map(([name, value]) => `${name}: ${value}`).join(", ");
  const stated = (fact) => el("span", {}, far(fact), details(fact) ? ` (${details(fact)})` : "");
  return panel(null, el("h1", {}, entity(found)), el("p", { class: "soft" }, found.description),
    found.generated && el("p", {}, el("small", {}, say("generated"))),
    chips([found.types.slice(0, 4).map((type) => el("span", {}, type)), el("a", { href: address("recommend", { like: found.id }) }, say("alike"))]),
    el("dl", {}, [...rows].slice(0, 14).map(([name, facts]) => [el("dt", {}, name), el("dd", {}, listed(facts.map(stated)))]),
      Object.entries(found.attributes).slice(0, 10).map(([name, value]) => [el("dt", {}, name), el("dd", {}, [value].flat().join(", "))])));
}

function mentions(text, links) {
  const letters = [...text], pieces = [];
  let at = 0;
  for (const link of links.toSorted((a, b) => a.start - b.start)) {
    pieces.push(letters.slice(at, link.start).join(""), el("mark", {}, link.mention));
    at = link.end;
  }
  const described = (one) => [entity(one), one.description && el("span", { class: "soft" }, ` ${one.description}`)];
  return panel(say("linked"), el("p", {}, pieces, letters.slice(at).join("")), list(links.map((link) => [[described(link),
    link.runners_up.length > 0 && el("small", {}, say("alternatives"), listed(link.runners_up.slice(0, 3).map(described)))]])));
}

function answer({ text, reading, values, total }) {
  const first = values.slice(0, 12).map((one) => (one?.id == null ? String(one) : entity(one)));
  return panel(text, el("h1", { id: "answer" }, listed(first), total > first.length && ` ${say("more", total - first.length)}`),
    el("small", {}, say("reading", reading)));
}

const unanswered = ({ why, near }) => panel(null, el("p", { id: "unanswered" }, el("b", {}, why)), near.length > 0 && el("small", {}, say("near")),
  chips(near.map((question) => el("a", { href: address("search", { q: question }) }, question))));

const pathList = (found) => list(found.map((one) => [[one.name, chips(one.entities.map(entity))], el("small", {}, one.score.toPrecision(2))]));
const topicList = (found) => list(found.map((one) => [[
  el("a", { href: address("topics", { q: one.name }) }, el("b", {}, one.name)),
  one.concepts.length > 1 && el("small", {}, one.concepts.slice(0, 5).join(" · ")), el("small", {}, listed(one.items.slice(0, 3).map(entity)))], trend(one)]));

const around = (found) => [found.facts.length > 0 && panel(say("graph"), relationGraph(found)), card(found)];
const shown = (id) => api("show", { entity: id, k: 5, language });

function search({ q }) {
  const box = form("search", field("q", say("ask"), q, true));
  if (!q) {
    return [box, later(async () => {
      const hot = await api("topics", { k: 6, items: 1 }).catch(() => null);
      return state(el("p", {}, say("start")), chips((hot?.results ?? []).map((one) => el("a", { href: address("search", { q: one.name }) }, one.name))));
    })];
  }
  return [box, later(async () => {
    const found = await api("search", { text: q, with: ["related", "topics"], k: 8 });
    if (!found.results.length && !found.answer && !found.unanswered) return empty(found);
    const [picture, own] = found.links.length ? around(await shown(found.links[0].id)) : [];
    const results = found.intent === "connection" ? pathList(found.results) : list(found.results.map((one) => [[entity(one), why(one)]]));
    const related = [...Map.groupBy(found.related, (one) => one.concept)];
    return columns([found.answer && answer(found.answer), found.unanswered && unanswered(found.unanswered),
      found.links.length > 0 && mentions(q, found.links), !found.answer && found.results.length > 0 && panel(say(found.unanswered ? "loose" : "results"), results), picture],
      [own, related.length > 0 && panel(say("related"), related.map(([concept, members]) => el("p", {}, el("small", {}, concept), chips(members.map(entity))))),
        found.topics.length > 0 && panel(say("hot"), topicList(found.topics.slice(0, 3)))]);
  })];
}

function entityView({ id }) {
  return [form("search", field("q", say("ask"), "", true)), later(async () => columns(...around(await shown(id))))];
}

function paths({ from, to }) {
  return [form("paths", [field("from", say("from"), from, true), field("to", say("to"), to, true)]),
    !from || !to ? state(say("two")) : later(async () => {
      const found = await api("paths", { entity: from, other: to });
      return found.results.length ? panel(say("paths"), pathList(found.results)) : empty(found);
    })];
}

function recommend({ user, type, pick, remark, offset }, all) {
  const [like, where, skip] = ["like", "where", "skip"].map((name) => all.getAll(name)), start = Number(offset ?? 0);
  const each = (name, values, completing) => (values.length ? values : [""]).map((one) => field(name, say(name), one, completing));
  const fields = [field("user", say("user"), user), each("like", like, true), field("type", say("type"), type), each("where", where)];
  return [form("recommend", fields), later(async () => {
    const shared = { user, type, where, skip, language, k: PAGE };
    const found = await (pick ? api("critique", { ...shared, skip: [...skip, ...like], entity: pick, say: remark })
      : api("recommend", { ...shared, like, offset: start }));
    const kept = { user, like, type, where: found.where ?? where, skip: found.skip ?? skip };
    const without = (one) => el("a", { href: address("recommend", { ...kept, pick, type: one.startsWith("--type") ? "" : type, where: kept.where.filter((own) => own !== one) }) }, `${one} ×`);
    if (!found.results.length) return found.drop.length ? state(el("p", {}, say("drop")), chips(found.drop.map(without))) : empty(found);
    const critique = (one) => el("button", { type: "button", onclick: ({ target }) => {
      const asking = form("recommend", field("remark", say("remark"), ""), { ...kept, pick: one.id });
      target.replaceWith(asking);
      asking.querySelector("input").focus();
    } }, say("pick"));
    return panel(found.fallback ? say("fallback") : say("recommend"), chips(kept.where.map(without)),
      list(found.results.map((one) => [[entity(one), why(one)], critique(one)])),
      !pick && found.results.length === PAGE && el("a", { href: address("recommend", { ...kept, offset: start + PAGE }) }, say("next")));
  })];
}

function topics({ q }) {
  const hot = later(async () => {
    const found = await api("topics", { text: q, items: 3 });
    return found.results.length ? panel(say("hot"), topicList(found.results)) : empty(found);
  });
  const items = later(async () => panel(say("items"), list((await api("trending", { language })).results.map((one) => [entity(one), trend(one)]))));
  return [form("topics", field("q", say("near"), q)), columns(hot, items)];
}

function audit() {
  const verdicts = ({ head, relation, tail }) => {
    const place = el("div", { class: "chips", tabindex: -1 }, ["right", "wrong"].map((verdict) => el("button", { type: "button", onclick: async () => {
      const saved = api("judge", { head, relation, tail, right: verdict === "right" }, true);
      place.replaceChildren(await saved.then(() => say("saved") + say(verdict), (error) => error.message));
      place.focus();
    } }, say(verdict))));
    return place;
  };
  return later(async () => {
    const found = await api("audit", { k: 15 }), percent = (share) => `${(100 * share).toFixed(1)}%`;
    if (found.accuracy == null) return empty(found);
    const likelier = ({ likelier: fact }) => fact && el("small", {}, `${say("likelier")}${fact.head_name} · ${fact.relation_name} → ${fact.tail_name}`);
    return [panel(say("accuracy"), el("h1", {}, percent(found.accuracy), " ", el("small", {}, found.interval.map(percent).join(" – "))), el("small", {}, found.notes.join(" "))),
      panel(say("suspects"), list(found.results.map((one) => [[el("a", { href: address("entity", { id: one.head }) }, one.name), why(one), likelier(one)],
        el("small", {}, say("probability") + one.probability.toFixed(3)), verdicts(one)])))];
  });
}

export const VIEWS = { search, paths, recommend, topics, audit, entity: entityView };
