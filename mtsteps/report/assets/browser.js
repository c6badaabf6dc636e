// The sentence browser. Users' text only ever enters the page as text nodes.

const PAGE = 10;
const MOST_CELLS = 4e6; // of a table of common words; longer lines go unmarked
const byId = (id) => document.getElementById(id);
const folded = (text) => text.normalize("NFKC").toLowerCase();

async function unpack(text) {
  const raw = atob(text);
  const bytes = new Uint8Array(raw.length);
  for (let i = 0; i < raw.length; i++) bytes[i] = raw.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

const data = await unpack(byId("packed").textContent);
const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
const pieces = (text) => Array.from(segmenter.segment(text), (found) => found.segment);
const choices = new Map(); // the systems that the reader has ticked or cleared, by name
let set, lines, shown;

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

// The places of the words that are in a longest common subsequence.
function inCommon(words, others) {
  const width = others.length + 1;
  if (words.length * width > MOST_CELLS) return new Set(words.keys());
  const longest = new Uint16Array((words.length + 1) * width);
  for (let i = words.length - 1; i >= 0; i--) {
    for (let j = others.length - 1; j >= 0; j--) {
      const at = i * width + j;
      const skipped = Math.max(longest[at + width], longest[at + 1]);
      longest[at] = words[i] === others[j] ? longest[at + width + 1] + 1 : skipped;
    }
  }
  const common = new Set();
  for (let i = 0, j = 0; i < words.length && j < others.length; ) {
    if (words[i] === others[j]) common.add(i++), j++;
    else if (longest[(i + 1) * width + j] >= longest[i * width + j + 1]) i++;
    else j++;
  }
  return common;
}

// The text, with what none of the bases has at that place marked.
function marked(text, bases) {
  if (!bases.length) return [text];
  const own = pieces(text);
  const isWord = (piece) => piece.trim() !== "";
  const commons = bases.map((basis) => inCommon(own.filter(isWord), pieces(basis).filter(isWord)));
  let place = -1;
  return own.map((piece) => {
    if (!isWord(piece)) return piece;
    place++;
    return commons.some((common) => common.has(place)) ? piece : element("mark", {}, piece);
  });
}

function field(name, language, nodes, className = "") {
  const text = element("div", { lang: language, dir: "auto", className: "text" }, ...nodes);
  return element("div", { className }, element("div", { className: "note" }, name), text);
}

function card({ number, source, references, outputs, scores }) {
  const basis = byId("basis").value;
  const bases = { reference: references, nothing: [] }[basis] ?? [outputs[basis]];
  const columns = shown.map((i) => {
    const name = set.systems[i] + (scores ? ` · chrF ${scores[i]}` : "");
    return field(name, set.target, marked(outputs[i], bases), "output");
  });
  return element(
    "article",
    {},
    field(`line ${number}`, set.source, [source], "source"),
    ...references.map((text) => field("reference", set.target, [text], "reference")),
    element("div", { className: "outputs" }, ...columns),
  );
}

// Each order's name, and what it puts first the most of.
function orders() {
  const own = (line) => shown.map((i) => line.scores?.[i] ?? 0);
  const best = (line, but) => Math.max(...own(line).filter((_, at) => at !== but));
  const several = shown.length > 1;
  const ahead = (i, at) => [`${set.systems[i]} furthest ahead`, (l) => own(l)[at] - best(l, at)];
  return new Map([
    ...(several ? [["where they differ most", (line) => best(line) - Math.min(...own(line))]] : []),
    ["line number", (line) => -line.number],
    ["the worst", (line) => (line.scores && shown.length ? -best(line) : -101)],
    ["the longest", (line) => line.source.length],
    ...(several ? shown.map(ahead) : []),
  ]);
}

function fill(id, options) {
  const before = byId(id).selectedOptions[0]?.text;
  const made = options.map(([text, value]) => new Option(text, value, false, text === before));
  byId(id).replaceChildren(...made);
}

function showMore() {
  const count = byId("lines").childElementCount;
  byId("lines").append(...lines.slice(count, count + Math.max(PAGE, count)).map(card));
  byId("more").hidden = byId("lines").childElementCount >= lines.length;
}

function showLines() {
  const query = folded(byId("search").value.trim());
  const matches = (line) => {
    if (query === `#${line.number}`) return true;
    const texts = [line.source, ...line.references, ...shown.map((i) => line.outputs[i])];
    return folded(texts.join("\n")).includes(query);
  };
  const rank = orders().get(byId("order").value);
  const ranked = (query ? set.lines.filter(matches) : set.lines).map((line) => [rank(line), line]);
  lines = ranked.sort(([a], [b]) => b - a).map(([, line]) => line);
  const [count, all] = [lines, set.lines].map((some) => some.length.toLocaleString("en"));
  const thinned = data.step > 1 ? ` To keep the page small, it has one line in ${data.step}.` : "";
  byId("found").textContent = `${count} of ${all} lines.${thinned}`;
  byId("lines").replaceChildren();
  showMore();
}

function showSystems() {
  shown = Array.from(byId("systems").querySelectorAll(":checked"), (box) => Number(box.value));
  fill("order", Array.from(orders().keys(), (name) => [name, name]));
  const systems = shown.map((i) => [set.systems[i], i]);
  fill("basis", [["the reference", "reference"], ...systems, ["nothing at all", "nothing"]]);
  showLines();
}

function showSet() {
  set = data.sets[byId("set").value];
  const boxes = set.systems.map((name, value) => {
    const checked = choices.get(name) ?? set.shown.includes(name);
    const box = element("input", { type: "checkbox", value, checked });
    box.onchange = () => choices.set(name, box.checked);
    return element("label", {}, box, name);
  });
  byId("systems").replaceChildren(...boxes);
  showSystems();
}

for (const own of data.sets) {
  own.lines = own.lines.map(([number, source, references, outputs, scores]) => {
    return { number, source, references, outputs, scores };
  });
}
fill("set", data.sets.map(({ name }, i) => [name, i]));
byId("controls").onsubmit = () => false;
byId("set").onchange = showSet;
byId("systems").onchange = showSystems;
byId("search").oninput = byId("order").onchange = byId("basis").onchange = showLines;
byId("more").onclick = showMore;
byId("controls").hidden = false;
showSet();
