// Search, filters and sorting on the list of runs. Every choice lives in the address.
/* global one, all, make, dataIn, query, remember, counted, runsWith, runsMatching, pickBox, showRanking */

const ROWS_AT_A_TIME = 100;
const FILTERS_IN_VIEW = innerWidth > 860 ? 6 : 2;
const MOST_PARAMETER_FILTERS = 24;
/** A parameter with more values is a serial number rather than a choice. */
const MOST_FILTER_VALUES = 100;
/** The parameter behind each filter that every list has. @type {Record<string, string>} */
const MAIN_FILTERS = { model: "base_model", hardware: "machine", engine: "engine", tool: "tool" };

/** @type {IndexedParameter[]} */
const parameters = dataIn(one("#parameters"));

/** @typedef {ReturnType<typeof readRows>[number]} Row */
/** @typedef {"run" | "hardware" | "engine" | "date" | "one" | "peak" | "prefill"} Column */

/** Rows beyond the first hundred are still text in a noscript element, which costs nothing until shown. */
function readRows() {
  const rest = one("#rest")?.textContent?.split("<tbody>")[1].match(/<tr>.*?<\/tr>/gs) ?? [];
  const markup = [...all(".runs tbody tr").map((row) => row.outerHTML), ...rest];
  return /** @type {IndexRecord[]} */ (dataIn(one("#keys"))).map((record, index) => {
    const [slug, run, text, hardware, engine, tool, tags, date, phase, one, peak, prefill] = record;
    const words = [run, text, hardware, date?.slice(0, 10), ...tags].join("\n");
    return { index, slug, run, hardware, engine, tool, tags, date, phase, one, peak, prefill, words, html: markup[index] };
  });
}

const allRows = readRows();
const searchBox = /** @type {HTMLInputElement} */ (one("#filters [name=q]"));
addParameterFilters();
const filterLists = /** @type {HTMLSelectElement[]} */ (all("#filters select"));
const byText = new Intl.Collator("en", { numeric: true }).compare;
const filterChoices = new Map(filterLists.map(({ name }) => [name, choicesOf(name)]));

/** For those that vary, and any other that a link names. */
function addParameterFilters() {
  const varying = parameters.filter(({ isChoice, values }) => isChoice && values.length > 1 && values.length <= MOST_FILTER_VALUES);
  const linked = parameters.filter(({ key }) => query().get(`param.${key}`));
  for (const { key, label } of new Set([...varying.slice(0, MOST_PARAMETER_FILTERS), ...linked])) {
    one("#more-filters").before(make("label", {}, make("span", {}, label), make("select", { name: `param.${key}` })));
  }
}

/**
 * A filter's values in order, each with the places of its runs.
 * @param {string} filter
 * @returns {Map<string, number[]>}
 */
function choicesOf(filter) {
  if (filter === "tag") {
    const tagged = Map.groupBy(allRows.flatMap(({ tags, index }) => tags.map((tag) => ({ tag, index }))), ({ tag }) => tag);
    return new Map([...tagged].sort(([a], [b]) => byText(a, b)).map(([tag, rows]) => [tag, rows.map(({ index }) => index)]));
  }
  const values = parameters.find(({ key }) => key === (MAIN_FILTERS[filter] ?? filter.slice("param.".length)))?.values ?? [];
  const alike = Map.groupBy(values, ([shown]) => (filter in MAIN_FILTERS ? shown.toLowerCase() : shown));
  return new Map([...alike.values()].map((spellings) => [spellings[0][0], spellings.flatMap((value) => runsWith(value, allRows.length))]));
}

/**
 * A link may also name a model, hardware or engine as a row shows it, such as `2× H100`.
 * @param {HTMLSelectElement} select
 */
function runsPassing({ name, value }) {
  const column = /** @type {Column} */ (name === "model" ? "run" : name);
  return new Set(filterChoices.get(name)?.get(value) ?? allRows.filter((row) => row[column] === value).map(({ index }) => index));
}

/** Keeps the filters to one line. Those beyond it open when one of them is set. */
function foldFilters() {
  const more = /** @type {HTMLDetailsElement} */ (one("#more-filters"));
  const rest = all("#filters label:not([hidden]):has(select)").slice(FILTERS_IN_VIEW);
  one("div", more).append(...rest);
  more.hidden = !rest.length;
  more.open = filterLists.some((select) => select.value && more.contains(select));
}

/** In the address, so that Back returns to the same row. */
function shownRows() {
  return Math.max(ROWS_AT_A_TIME, Number(query().get("rows")) || 0);
}

function sorting() {
  const asked = query().get("sort") ?? "";
  const isKnown = all("[data-sort]").some((head) => head.dataset.sort === asked.replace(/^-/, ""));
  const sort = isKnown ? asked : "-date";
  return { column: /** @type {Column} */ (sort.replace(/^-/, "")), direction: sort.startsWith("-") ? -1 : 1 };
}

function matchingRows() {
  const found = runsMatching(searchBox.value, allRows.map(({ words }) => words), parameters);
  const filters = filterLists.filter((select) => select.value).map(runsPassing);
  const { column, direction } = sorting();
  return allRows
    .filter(({ index }) => found[index] && filters.every((passing) => passing.has(index)))
    .sort((a, b) => {
      const [x, y] = [a[column], b[column]];
      // What is missing comes last in either direction.
      if (x === null || y === null) return Number(x === null) - Number(y === null);
      if (column === "date") return direction * (Number(x > y) - Number(x < y));
      return direction * (typeof x === "number" ? x - Number(y) : byText(x, String(y)));
    });
}

function isNarrowed() {
  return [searchBox, ...filterLists].some((field) => field.value);
}

function showRows() {
  const rows = matchingRows();
  const body = /** @type {HTMLTableSectionElement} */ (one(".runs tbody"));
  body.innerHTML = rows.slice(0, shownRows()).map((row) => row.html).join("");
  if (allRows.length > 1) [...body.rows].forEach((element, index) => element.cells[0].prepend(pickBox(rows[index].slug, rows[index].run)));
  const total = counted(allRows.length, "run");
  one("#count").textContent = rows.length < allRows.length ? `${rows.length.toLocaleString("en")} of ${total}` : total;
  one("#no-runs").hidden = rows.length > 0 || !isNarrowed();
  one(".runs").hidden = !rows.length;
  one("#all-again").hidden = !isNarrowed();
  one("#more").hidden = rows.length <= shownRows();
  const methods = new Set(rows.filter((row) => row.phase !== null).map((row) => `${row.tool} ${row.phase}`));
  one("#mixed")?.toggleAttribute("hidden", methods.size < 2);
  const { column, direction } = sorting();
  for (const head of all("[data-sort]")) {
    head.ariaSort = head.dataset.sort === column ? (direction > 0 ? "ascending" : "descending") : null;
  }
  return showRanking(rows.map((row) => row.slug));
}

/** @param {HTMLSelectElement} select */
function fillFilter(select) {
  const asked = query().get(select.name) ?? "";
  const choices = [...(filterChoices.get(select.name) ?? [])];
  const values = [...new Set([...choices.map(([value]) => value), asked])].filter(Boolean);
  select.append(new Option("All", ""), ...values.map((value) => new Option(value, value)));
  select.value = asked;
  const tellsApart = choices.some(([, runs]) => runs.length < allRows.length);
  select.closest("label")?.toggleAttribute("hidden", !tellsApart && !asked);
}

/** @param {HTMLElement} head */
function makeSortable(head) {
  const button = make("button", {}, head.textContent ?? "");
  const column = head.dataset.sort ?? "";
  button.addEventListener("click", () => {
    const now = sorting();
    const rises = now.column === column ? now.direction < 0 : ["run", "hardware", "engine"].includes(column);
    remember("sort", (rises ? "" : "-") + column);
    showRows();
  });
  head.replaceChildren(button);
}

searchBox.value = query().get("q") ?? "";
filterLists.forEach(fillFilter);
foldFilters();
all("[data-sort]").forEach(makeSortable);
one("#filters").addEventListener("submit", (event) => event.preventDefault());
one("#filters").addEventListener("input", (event) => {
  const field = /** @type {HTMLInputElement} */ (event.target);
  remember(field.name, field.value);
  remember("rows");
  showRows();
});
one("#more").addEventListener("click", () => {
  const firstNew = shownRows();
  remember("rows", `${firstNew + ROWS_AT_A_TIME}`);
  showRows();
  all(".runs tbody input")[firstNew]?.focus();
});
one("#all-again").addEventListener("click", () => {
  for (const field of [searchBox, ...filterLists]) remember(field.name, (field.value = ""));
  showRows();
  searchBox.focus();
});

const isAskedFor = isNarrowed() || query().has("phase");
// A site of a few runs has no filters, unless a link has set one.
if (isAskedFor) one("#tools").hidden = false;
// After a reload or Back, the browser returns to where the reader was.
const isFirstVisit = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"))[0]?.type === "navigate";
showRows().then(() => isAskedFor && isFirstVisit && !location.hash && one("#tools").scrollIntoView());
