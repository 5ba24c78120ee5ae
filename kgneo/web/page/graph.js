// The relation graph. Choosing an entity adds its facts.
import { api, svg } from "./parts.js";
import { language } from "./words.js";

const MOST_NODES = 60, ADDED = 7, LENGTH = 120;

// Springs along the facts, and repulsion between all pairs. Labels are wide, so pairs keep further apart sideways.
function settle(nodes, edges) {
  for (let heat = 24; heat > 0.2; heat *= 0.98) {
    const moves = new Map(nodes.map((node) => [node, [-node.x / 8, -node.y / 4]]));
    const push = (a, b, force) => {
      const x = (a.x - b.x) / 1.3, y = a.y - b.y, distance = Math.hypot(x, y) || 1, move = moves.get(a);
      move[0] += (x / distance) * force(distance);
      move[1] += (y / distance) * force(distance);
    };
    for (const a of nodes) for (const b of nodes) if (a !== b) push(a, b, (distance) => (0.4 * LENGTH ** 2) / distance);
    for (const { from, to } of edges) for (const [a, b] of [[from, to], [to, from]]) push(a, b, (distance) => -(distance ** 2) / LENGTH);
    for (const [node, [x, y]] of moves) {
      const scale = Math.min(1, heat / (Math.hypot(x, y) || 1));
      node.x += x * scale;
      node.y += y * scale;
    }
  }
}

export function relationGraph(card) {
  const nodes = new Map(), edges = new Map(), picture = svg("svg", { class: "graph", role: "group" });
  const node = (id, name, near = { x: 0, y: 0 }) => {
    if (!nodes.has(id)) nodes.set(id, { id, name, x: near.x + 60 * Math.cos(2.4 * nodes.size), y: near.y + 60 * Math.sin(2.4 * nodes.size) });
    return nodes.get(id);
  };
  const add = (found, room) => {
    const centre = Object.assign(node(found.id, found.name), { open: true }), limit = Math.min(nodes.size + room, MOST_NODES);
    for (const fact of found.facts) {
      if (nodes.size >= limit && !(nodes.has(fact.head) && nodes.has(fact.tail))) continue;
      const from = node(fact.head, fact.head_name, centre), to = node(fact.tail, fact.tail_name, centre);
      edges.set(JSON.stringify([fact.head, fact.tail].sort()), { from, to, name: fact.relation_name });
    }
    settle([...nodes.values()], [...edges.values()]);
    draw();
  };
  const expand = async (one) => {
    add(await api("show", { entity: one.id, k: 3, language }), ADDED);
    one.element.focus();
  };
  const draw = () => {
    const [xs, ys] = ["x", "y"].map((axis) => [...nodes.values()].map((one) => one[axis]));
    const width = Math.max(Math.max(...xs) - Math.min(...xs) + 170, 480), top = Math.min(...ys) - 25;
    picture.setAttribute("viewBox", `${(Math.min(...xs) + Math.max(...xs) - width) / 2} ${top} ${width} ${Math.max(...ys) - top + 40}`);
    picture.replaceChildren(
      svg("marker", { id: "arrow", viewBox: "0 0 8 8", refX: 20, refY: 4, markerWidth: 5, markerHeight: 5, orient: "auto" }, svg("path", { d: "M0 0L8 4L0 8z" })),
      ...[...edges.values()].flatMap(({ from, to, name }) => [
        svg("line", { x1: from.x, y1: from.y, x2: to.x, y2: to.y, "marker-end": "url(#arrow)" }),
        svg("text", { class: "relation", x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 }, name.slice(0, 22))]),
      ...[...nodes.values()].map((one) => (one.element = svg("g", {
        class: one.open && "open", role: "button", tabindex: 0, "aria-label": one.name, onclick: () => expand(one),
        onkeydown: (event) => { if (event.key === "Enter" || event.key === " ") { event.preventDefault(); expand(one); } },
      }, svg("circle", { cx: one.x, cy: one.y, r: 10 }), svg("text", { x: one.x, y: one.y + 26 }, one.name.slice(0, 26))))));
  };
  add(card, 2 * ADDED);
  return picture;
}
