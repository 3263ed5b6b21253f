// Everything from the gateway or the address bar goes into the page as a text node.

const STAGES = ["corrector", "translator", "search"];
const TYPING_PAUSE_MS = 200;
const RETRY_MS = 1000;
const EXAMPLES = {
  es: ["zapatilas de corer", "lampara de escritoro", "fundaparamovil"],
  fr: ["chausures de sport", "boucles d oreilles", "lampe de burau"],
  de: ["laufschue", "schreibtischlampe", "kafeemaschine"],
  en: ["wirless mouse", "runing shoes", "desklamp"],
};

const query = document.querySelector("#query");
const language = document.querySelector("#language");
const status = document.querySelector("#status");
const unlock = document.querySelector("#unlock");
const sides = [...document.querySelectorAll(".side")].map((section) => ({
  name: section.id,
  variant: section.querySelector("select"),
  outcome: section.querySelector(".outcome"),
}));
let running = new AbortController();
let typing;
let headers = {}; // the API key stays in this page's memory

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

async function get(path, signal) {
  try {
    const response = await fetch(path, { signal, headers });
    if (response.status === 401 && unlock.hidden) {
      unlock.hidden = false;
      unlock.elements.key.focus();
    }
    if (response.ok) unlock.hidden = true;
    return await response.json();
  } catch {
    return { error: "the gateway is unreachable" };
  }
}

function correction(answer) {
  const typed = new Set(answer.query.toLowerCase().split(/\s+/));
  return answer.corrected
    .split(/(\s+)/)
    .map((word) => (!word.trim() || typed.has(word) ? word : element("mark", "", word)));
}

function alternatives(groups) {
  if (!groups.length) return [element("span", "muted", "None: the text above is searched as is.")];
  return groups.map((group) => {
    const chips = group.alternatives.map(({ text, weight }) =>
      element("span", weight === 1 ? "chip best" : "chip", text, " ",
        element("small", "", weight.toFixed(2))));
    const negation = group.negated ? [element("span", "chip negated", "without")] : [];
    return element("div", "group", element("bdi", "source", group.source),
      element("div", "chips", ...negation, ...chips));
  });
}

function timings(answer, longestMs) {
  const stages = STAGES.filter((stage) => stage in answer.timings_ms);
  const segments = stages.map((stage) => {
    const segment = element("span", stage);
    segment.style.width = `${(100 * answer.timings_ms[stage]) / longestMs}%`;
    return segment;
  });
  const labels = stages.map((stage) =>
    element("span", "", element("i", stage), `${stage} ${answer.timings_ms[stage].toFixed(1)} ms`));
  return [element("div", "bar", ...segments), element("div", "legend", ...labels)];
}

function products(answer, other) {
  if (!answer.product_ids.length) return element("p", "muted empty", "No product matches.");
  const rows = answer.product_ids.map((id, rank) => {
    const alone = !other.error && !other.product_ids.includes(id);
    const row = element("li", alone ? "alone" : "",
      element("bdi", "title", answer.titles[rank]), element("code", "", id));
    if (alone) row.title = "The other variant does not return this product";
    return row;
  });
  return element("ol", "products", ...rows);
}

function totalMs(answer) {
  return Object.values(answer.timings_ms ?? {}).reduce((sum, ms) => sum + ms, 0);
}

function outcome(answer, other) {
  if (answer.error) return [element("p", "problem", answer.error)];
  const fact = (name, ...content) =>
    [element("dt", "", name), element("dd", name.toLowerCase(), ...content)];
  const facts = element("dl", "",
    ...fact("Corrected", element("bdi", "", ...correction(answer)),
      element("small", "muted", answer.language)),
    ...fact("Translation", element("bdi", "", answer.translation)),
    ...fact("Alternatives", ...alternatives(answer.groups)),
    ...fact("Timings", ...timings(answer, Math.max(totalMs(answer), totalMs(other)))));
  const parts = [facts];
  if (answer.degraded) {
    parts.unshift(element("p", "problem", "A stage is down: this answer was made without it."));
  }
  if (answer.notes) {
    parts.push(element("details", "", element("summary", "", "Why"),
      element("ul", "", ...answer.notes.map((note) => element("li", "", note)))));
  }
  return [...parts, products(answer, other)];
}

function overlap([a, b]) {
  if (a.error || b.error) return "";
  const shared = a.product_ids.filter((id) => b.product_ids.includes(id)).length;
  return `Products: ${shared} from both, ${a.product_ids.length - shared} from A alone, ` +
    `${b.product_ids.length - shared} from B alone. Those from one alone are shaded.`;
}

async function search() {
  clearTimeout(typing);
  running.abort();
  const { signal } = (running = new AbortController());
  const asked = { q: query.value, lang: language.value };
  const chosen = Object.fromEntries(sides.map((side) => [side.name, side.variant.value]));
  // In the fragment, which a browser never sends, so that a link can share the comparison.
  history.replaceState(null, "", `#${new URLSearchParams({ ...asked, ...chosen })}`);
  if (!asked.q.trim()) {
    for (const node of [status, ...sides.map((side) => side.outcome)]) node.replaceChildren();
    return;
  }
  // One after the other: in one batch, both would report the same timings.
  const answers = [];
  for (const variant of Object.values(chosen)) {
    const parameters = new URLSearchParams(
      { ...asked, variant, details: true, explain: true, bypass_cache: true });
    answers.push(await get(`v1/search?${parameters}`, signal));
    if (signal.aborted) return;
  }
  status.textContent = overlap(answers);
  for (const [at, side] of sides.entries()) {
    side.outcome.replaceChildren(...outcome(answers[at], answers[1 - at]));
  }
}

function showExamples() {
  const buttons = (EXAMPLES[language.value] ?? []).map((text) => {
    const button = element("button", "chip", text);
    button.addEventListener("click", () => {
      query.value = text;
      search();
    });
    return button;
  });
  document.querySelector("#examples").replaceChildren(...buttons);
}

function offer(select, values, ...preferred) {
  select.replaceChildren(...values.map((value) => new Option(value, value)));
  select.value = preferred.find((value) => values.includes(value)) ?? values[0];
}

function followLink(gateway) {
  const linked = new URLSearchParams(location.hash.slice(1));
  query.value = linked.get("q") ?? query.value;
  offer(language, [...gateway.languages, "auto"], linked.get("lang"));
  offer(sides[0].variant, gateway.variants, linked.get("a"), "default");
  offer(sides[1].variant, gateway.variants, linked.get("b"), "plain-bpe");
  showExamples();
  search();
}

async function start() {
  const gateway = await get("v1/describe");
  status.textContent = gateway.error ? `Waiting: ${gateway.error}.` : "";
  if (gateway.error) {
    setTimeout(start, RETRY_MS);
    return;
  }
  followLink(gateway);
  window.addEventListener("hashchange", () => followLink(gateway));
  document.querySelector("#ask").addEventListener("submit", search);
  query.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(search, TYPING_PAUSE_MS);
  });
  language.addEventListener("change", showExamples);
  for (const select of document.querySelectorAll("select")) {
    select.addEventListener("change", search);
  }
}

document.querySelector("#ask").addEventListener("submit", (event) => event.preventDefault());
unlock.addEventListener("submit", (event) => {
  event.preventDefault();
  headers = { Authorization: `Bearer ${unlock.elements.key.value}` };
  if (language.value) search(); // otherwise `start` is still trying
});
start();
