// Ranks the runs that measured one cell. Runs of different tools are never in one list.
/* global one, make, query, remember, vocabulary, loadRuns, runLink, counted, contextLabels, loadPhrase, byLoad,
   figureOf, isValid, showMetric */
/* exported showRanking */

const LONGEST_RANKING = 100;
const RANKING_CHOICES = ["phase", "context", "load", "metric"];

/** @typedef {{ run: RunRecord, cell: CellRecord }} Candidate */

/**
 * Offers what the candidates have, each with its number of runs, and keeps those that match the choice.
 * @param {string} name
 * @param {Candidate[]} candidates
 * @param {[key: string, label: string][]} options
 * @param {(cell: CellRecord) => string[]} keysOf
 */
function narrow(name, candidates, options, keysOf) {
  const select = /** @type {HTMLSelectElement} */ (one(`#ranking [name=${name}]`));
  const runs = new Map(options.map(([key]) => [key, new Set()]));
  for (const { run, cell } of candidates) for (const key of keysOf(cell)) runs.get(key)?.add(run);
  /** @param {string} key */
  const count = (key) => runs.get(key)?.size ?? 0;
  const offered = options.filter(([key]) => count(key));
  const commonest = offered.reduce((best, option) => (count(option[0]) > count(best[0]) ? option : best));
  const [chosen] = offered.find(([key]) => key === query().get(name)) ?? commonest;
  select.replaceChildren(...offered.map(([key, label]) => new Option(`${label} (${count(key)})`, key, false, key === chosen)));
  remember(name, chosen);
  return { chosen, candidates: candidates.filter(({ cell }) => keysOf(cell).includes(chosen)) };
}

/** @param {Candidate[]} everything */
function chooseCell(everything) {
  const { phases, metrics } = vocabulary;
  const phase = narrow("phase", everything, phases.map(({ key, name }) => [key, name]), (cell) => [phases[cell[0]].key]);
  const labels = [...contextLabels(phase.candidates.map(({ cell }) => cell))];
  const context = narrow("context", phase.candidates, labels.map(([tokens, label]) => [`${tokens}`, label]), (cell) => [`${cell[1]}`]);
  /** @param {CellRecord} cell */
  const loadKey = (cell) => (cell[2] === null ? `rate-${cell[3]}` : `${cell[2]}`);
  const loads = new Map(context.candidates.map(({ cell }) => cell).sort(byLoad).map((cell) => [loadKey(cell), loadPhrase(cell)]));
  const load = narrow("load", context.candidates, [...loads], (cell) => [loadKey(cell)]);
  /** @param {CellRecord} cell */
  const measured = (cell) => metrics.filter((_, index) => figureOf(cell, index) !== null).map(({ key }) => key);
  /** @param {Metric} metric */
  const nameOf = (metric) => (phase.chosen === "prefill" && metric.key === "total" ? "Prompt tok/s" : metric.name);
  const { chosen, candidates } = narrow("metric", load.candidates, metrics.map((metric) => [metric.key, nameOf(metric)]), measured);
  const metric = metrics.findIndex(({ key }) => key === chosen);
  return { metric, heading: nameOf(metrics[metric]), candidates };
}

/**
 * The method facts on which the runs disagree.
 * @param {RunRecord[]} runs
 */
function methodDifferences(runs) {
  const methods = runs.map((run) => run.facts.filter(([group]) => group === vocabulary.methodGroup));
  const names = new Set(methods.flat().map(([, name]) => name));
  return [...names].filter((name) => new Set(methods.map((facts) => facts.find((fact) => fact[1] === name)?.[2])).size > 1);
}

/** @param {RunRecord} run */
function cautionsOf(run) {
  return make("details", {}, make("summary", {}, counted(run.caveats.length, "caution")), ...run.caveats.map((line) => make("small", {}, line)));
}

/** @param {string} tool @param {Candidate[]} candidates @param {number} index @param {string} heading */
function rankingOf(tool, candidates, index, heading) {
  const metric = vocabulary.metrics[index];
  const ranked = candidates.map(({ run, cell }) => ({ run, value: figureOf(cell, index) ?? 0 }));
  ranked.sort((a, b) => (metric.higherIsBetter ? b.value - a.value : a.value - b.value));
  const largest = Math.max(ranked[0].value, ranked[ranked.length - 1].value);
  const rows = ranked.slice(0, LONGEST_RANKING).map(({ run, value }) => {
    const about = [run.subtitle, run.name].filter(Boolean).join(" · ");
    return make("tr", {},
      make("td", {}, `${ranked.findIndex((other) => other.value === value) + 1}`),
      make("td", {}, runLink(run, run.title), make("small", {}, about), run.caveats.length ? cautionsOf(run) : ""),
      make("td", { class: "number" }, showMetric(metric, value), make("i", { style: `width:${(value / largest) * 100}%` })),
    );
  });
  const differing = methodDifferences(ranked.map(({ run }) => run));
  const cut = ranked.length > rows.length ? `, the best ${rows.length}` : "";
  const head = make("tr", {}, make("th", {}, "Rank"), make("th", {}, "Run"), make("th", { class: "number" }, heading));
  return [
    make("h2", {}, `Measured with ${tool}: ${counted(ranked.length, "run")}${cut}`),
    differing.length ? make("p", { class: "caveat" }, `Methods differ within this list: ${differing.join(", ")}.`) : "",
    make("table", { class: "plain" }, make("thead", {}, head), make("tbody", {}, ...rows)),
  ];
}

/** @type {string[]} */
let slugsToRank = [];

/**
 * Does nothing while the ranking is folded away, so that the index opens without the runs' records.
 * @param {string[]} slugs the runs that pass the filters
 */
async function showRanking(slugs) {
  slugsToRank = slugs;
  const [details, output] = [/** @type {HTMLDetailsElement} */ (one("#ranking")), one("#ranks")];
  if (!details.open) return RANKING_CHOICES.forEach((name) => remember(name));
  try {
    const runs = await loadRuns(slugs);
    if (slugs !== slugsToRank || !details.open) return;
    /** @param {CellRecord} cell */
    const isRankable = (cell) => isValid(cell) && cell[1] !== null && (cell[2] ?? cell[3]) !== null;
    const everything = runs.flatMap((run) => run?.cells.filter(isRankable).map((cell) => ({ run, cell })) ?? []);
    if (!everything.length) return output.replaceChildren(make("p", { class: "note" }, "None of these runs has a valid cell."));
    const { metric, heading, candidates } = chooseCell(everything);
    const byTool = [...Map.groupBy(candidates, ({ run }) => run.tool ?? "an unknown tool")].sort((a, b) => b[1].length - a[1].length);
    const apart = byTool.length > 1 ? make("p", { class: "note" }, "Tools measure differently, so each has its own list.") : "";
    output.replaceChildren(apart, ...byTool.flatMap(([tool, group]) => rankingOf(tool, group, metric, heading)));
  } catch (error) {
    output.replaceChildren(make("p", { class: "caveat" }, /** @type {Error} */ (error).message));
  }
}

one("#ranking").toggleAttribute("open", query().has("phase"));
one("#ranking").addEventListener("toggle", () => showRanking(slugsToRank));
one("#ranking form").addEventListener("change", (event) => {
  const select = /** @type {HTMLSelectElement} */ (event.target);
  remember(select.name, select.value);
  showRanking(slugsToRank);
});
