const AT_ONCE = 200;
const byId = (id) => document.getElementById(id);
const plain = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const entities = JSON.parse(byId("data").textContent).map(
  ([name, type, , mentions, documents, spellings, passages, typeWords, fineWords, companions], at) => ({
    name, type, mentions, documents, spellings, passages, typeWords, fineWords, companions,
    id: `name-${at + 1}`,
    searched: plain([name, ...spellings].join("\n")),
  }),
);
const orders = {
  mentions: () => 0,
  documents: (one, other) => other.documents - one.documents,
  name: (one, other) => one.name.localeCompare(other.name),
};
let shown = AT_ONCE;

function row(entity) {
  const link = make("a", { href: `#${entity.id}`, id: `link-${entity.id}`, dir: "auto" }, entity.name);
  const spellings = make("small", {}, entity.spellings.slice(0, 6).join(" · "));
  const counts = [entity.mentions, entity.documents].map((count) => count.toLocaleString("en"));
  return make("tr", {}, make("td", {}, link, spellings), ...[entity.fineWords, ...counts].map((text) => make("td", {}, text)));
}

function showList() {
  const words = plain(byId("search").value).split(/\s+/);
  const type = byId("type").value;
  const found = entities
    .filter((entity) => (!type || entity.type === type) && words.every((word) => entity.searched.includes(word)))
    .sort(orders[byId("order").value]);
  byId("rows").replaceChildren(...found.slice(0, shown).map(row));
  byId("count").textContent = found.length ? counted(found.length, "name") : "No names.";
  byId("more").hidden = found.length <= shown;
}

function passagesOf(entity) {
  const byDocument = new Map(entity.passages.map(([place]) => [place, []]));
  for (const [place, page, before, text, after] of entity.passages) {
    const where = page ? [" ", make("small", {}, `page ${page}`)] : [];
    byDocument.get(place).push(make("blockquote", { dir: "auto" }, before, make("mark", {}, text), after, ...where));
  }
  return [...byDocument].flatMap(([place, quotes]) => [make("h3", {}, place), ...quotes]);
}

function companionsOf(entity) {
  const items = entity.companions.map(([at, count]) => {
    const link = make("a", { href: `#${entities[at].id}`, dir: "auto" }, entities[at].name);
    return make("li", {}, link, " ", make("small", {}, counted(count, "time")));
  });
  return items.length ? [make("h3", {}, "Appears with"), make("ul", {}, ...items)] : [];
}

function showPlace(event) {
  const entity = entities.find((own) => `#${own.id}` === location.hash);
  byId("list").hidden = Boolean(entity);
  byId("entity").hidden = !entity;
  if (!entity) {
    byId(`link-${event?.oldURL.split("#")[1]}`)?.focus();
    return;
  }
  const cut = entity.passages.length < entity.mentions ? ` The first ${entity.passages.length} are shown.` : "";
  const heading = make("h2", { tabIndex: -1, dir: "auto" }, entity.name);
  const counts = `${counted(entity.mentions, "mention")} in ${counted(entity.documents, "document")}`;
  byId("entity").replaceChildren(
    make("a", { href: "#names" }, "← All names"),
    heading,
    make("p", { className: "quiet" }, `${entity.fineWords}; ${counts}.${cut}`),
    make("p", { hidden: !entity.spellings.length }, `Also: ${entity.spellings.join(" · ")}`),
    ...companionsOf(entity),
    ...passagesOf(entity),
  );
  heading.focus();
}

for (const [type, words] of new Map(entities.map((entity) => [entity.type, entity.typeWords]))) {
  byId("type").append(new Option(words, type));
}
byId("filters").addEventListener("input", () => {
  shown = AT_ONCE;
  showList();
});
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("more").addEventListener("click", () => {
  shown += AT_ONCE;
  showList();
});
addEventListener("hashchange", showPlace);
showList();
showPlace();
