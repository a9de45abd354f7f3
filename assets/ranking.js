// Ranks the runs that measured one cell. Runs of different tools are never in one list.
/* global one, make, query, remember, vocabulary, loadRuns, runLink, nameIn, describe, counted, listed, showCount,
   contextLabels, byLoad, TOLERANCE, rowsOf, isValid, starsOf, isUnsteady, mismatchesOf, pickBox */
/* exported showRanking */

const LONGEST_RANKING = 100;
const RANKING_CHOICES = ["phase", "context", "load", "metric"];

/** @typedef {{ run: RunRecord, cell: CellRecord }} Candidate */
/** @typedef {[key: string, label: string]} Choice */

/** The choices that give way if nothing has them: those after the one that the reader just changed. */
let looseChoices = /** @type {string[]} */ ([]);

/** Carries the context over to another phase: decode at 32K goes with prefill on top of 32K. */
let rankedLength = 0;

/**
 * Offers what the candidates have, each with its number of runs, and keeps those that match the choice.
 * @param {string} name
 * @param {Candidate[]} candidates
 * @param {Choice[]} options
 * @param {(cell: CellRecord) => string[]} keysOf
 * @param {string | null} asked stays chosen if it is among the options, even when no run has it
 */
function narrow(name, candidates, options, keysOf, asked) {
  const select = /** @type {HTMLSelectElement} */ (one(`#ranking [name=${name}]`));
  const runs = new Map(options.map(([key]) => [key, new Set()]));
  for (const { run, cell } of candidates) for (const key of keysOf(cell)) runs.get(key)?.add(run);
  /** @param {string} key */
  const count = (key) => runs.get(key)?.size ?? 0;
  const offered = options.filter(([key]) => count(key) || (key === asked && !looseChoices.includes(name)));
  const [chosen, label] = offered.find(([key]) => key === asked) ?? offered.toSorted(([a], [b]) => count(b) - count(a))[0] ?? ["", ""];
  select.replaceChildren(...offered.map(([key, text]) => new Option(`${text} (${count(key)})`, key, false, key === chosen)));
  remember(name, chosen);
  return { chosen, label, candidates: candidates.filter(({ cell }) => keysOf(cell).includes(chosen)) };
}

/** @param {Candidate[]} candidates */
function chooseContext(candidates) {
  const rows = rowsOf([...Map.groupBy(candidates, ({ run }) => run).values()].map((own) => own.map(({ cell }) => cell)));
  const lengths = [...new Set(rows.values())];
  const byRow = Map.groupBy(candidates, ({ cell }) => rows.get(cell.context));
  /** @param {number} row */
  const depthOf = (row) => {
    const depths = (byRow.get(row) ?? []).map(({ cell }) => cell.depth);
    return depths.every((depth) => depth?.[1] === depths[0]?.[1]) ? depths[0] : undefined;
  };
  /** @param {number} a @param {number} b */
  const areNear = (a, b) => Math.max(a, b) <= Math.min(a, b) * TOLERANCE;
  const typed = /^\d+$/.test(query().get("context") ?? "") ? Number(query().get("context")) : null;
  const carried = looseChoices.includes("context") ? lengths.find((row) => areNear(depthOf(row)?.[0] ?? row, rankedLength)) : undefined;
  // The round number of a row depends on the runs in it, so a filter can move it a little.
  const asked = carried ?? (typed === null ? null
    : rows.get(typed) ?? lengths.find((row) => row === typed) ?? lengths.find((row) => areNear(row, typed)) ?? typed);
  const labels = [...contextLabels(asked === null ? lengths : [...lengths, asked])];
  /** @type {Choice[]} */
  const options = labels.map(([row, label]) => [`${row}`, depthOf(row ?? 0)?.[1] ?? label]);
  const choice = narrow("context", candidates, options, (cell) => [`${rows.get(cell.context)}`], `${asked}`);
  rankedLength = depthOf(Number(choice.chosen))?.[0] ?? Number(choice.chosen);
  return choice;
}

/** @param {Candidate[]} candidates */
function chooseLoad(candidates) {
  /** @param {Position} at */
  const keyOf = ({ atOnce, rate }) => (atOnce === undefined ? `rate-${rate}` : `${atOnce}`);
  /** @type {Position[]} */
  const loads = candidates.map(({ cell }) => cell);
  const [asked, atOnce, rate] = /^(\d+)$|^rate-([\d.]+)$/.exec(query().get("load") ?? "") ?? [null];
  if (asked) loads.unshift({ phase: "", context: null, ...(rate ? { rate: Number(rate) } : { atOnce: Number(atOnce) }), load: `${rate} req/s` });
  const options = new Map(loads.sort(byLoad).map((at) => [keyOf(at), at.atOnce === undefined ? at.load : counted(at.atOnce, "request")]));
  return narrow("load", candidates, [...options], (cell) => [keyOf(cell)], asked);
}

/** @param {Candidate[]} everything */
function chooseCell(everything) {
  const { phases, metrics } = vocabulary;
  const phase = narrow("phase", everything, phases.map(({ key, name }) => [key, name]), (cell) => [cell.phase], query().get("phase"));
  const context = chooseContext(phase.candidates);
  const load = chooseLoad(context.candidates);
  /** @type {Choice[]} */
  const options = metrics.filter(({ better }) => better !== "neither").map((metric) => [metric.key, nameIn(phase.chosen, metric)]);
  const { chosen, label, candidates } = narrow("metric", load.candidates, options, (cell) => Object.keys(cell.figures), query().get("metric"));
  const place = [phase.label.toLowerCase(), context.label && `${context.label} context`, load.label, label].filter(Boolean);
  return { metric: metrics.find(({ key }) => key === chosen), heading: label, candidates, place };
}

/**
 * How the method of each odd run differs from the one that most runs share.
 * @param {RunRecord[]} runs
 * @returns {Map<RunRecord, string[]>}
 */
function oddMethods(runs) {
  /** @param {RunRecord} run */
  const method = (run) => JSON.stringify(run.premises.filter(({ concern }) => concern === "method"));
  const [usual, ...others] = [...Map.groupBy(runs, method).values()].sort((a, b) => b.length - a.length);
  return new Map(others.flatMap((alike) => {
    const rows = mismatchesOf(usual[0], alike[0]).filter(({ concern }) => concern === "method").map(describe);
    return rows.length ? alike.map((run) => /** @type {const} */ ([run, rows])) : [];
  }));
}

/** @param {string} summary @param {string[]} lines */
function folded(summary, lines) {
  return lines.length ? make("details", {}, make("summary", {}, summary), ...lines.map((line) => make("small", {}, line))) : "";
}

/** @param {Map<RunRecord, string[]>} odd */
function methodCaveat(odd) {
  const most = 3;
  const names = [...odd.keys()].slice(0, most).map((run) => (run.label ? `${run.title} (${run.label})` : run.title));
  const who = listed(odd.size > most ? [...names, `${showCount(odd.size - most)} more`] : names);
  return odd.size ? make("p", { class: "caveat" }, `Methods differ: ${who} ${odd.size > 1 ? "were" : "was"} not measured like the rest of this list.`) : "";
}

/** @param {string} tool @param {Candidate[]} candidates @param {Metric} metric @param {string} heading */
function rankingOf(tool, candidates, metric, heading) {
  const ranked = candidates.flatMap(({ run, cell }) => {
    const figure = cell.figures[metric.key];
    return figure ? [{ run, cell, figure, value: figure[0] }] : [];
  });
  ranked.sort((a, b) => (metric.better === "higher" ? b.value - a.value : a.value - b.value));
  const largest = Math.max(ranked[0].value, ranked[ranked.length - 1].value);
  const lengthsDiffer = ranked.some(({ cell }) => cell.context !== ranked[0].cell.context);
  const odd = oddMethods(ranked.map(({ run }) => run));
  const stars = starsOf(ranked.map(({ figure }) => figure), metric.better);
  // That the smallest model is the fastest wins nothing, and neither does the kindest method.
  const isContest = ranked.length > 1 && !odd.size && ranked.every(({ run }) => run.model === ranked[0].run.model);
  const rows = ranked.slice(0, LONGEST_RANKING).map(({ run, cell, figure, value }, place) => {
    const length = lengthsDiffer && `context of ${counted(cell.length ?? cell.context ?? 0, "token")}`;
    const about = make("small", {}, [run.subtitle, length].filter(Boolean).join(" · "));
    const star = stars[place] && isContest ? "★ " : "";
    const marks = [stars[place] && place > 0 && "ties with the first", isUnsteady(figure) && "unsteady"].filter(Boolean).join(", ");
    return make("tr", {},
      make("td", {}, `${ranked.findIndex((other) => other.value === value) + 1}`),
      make("td", {}, pickBox(run.slug, run.title), runLink(run, run.title), run.label && ` ${run.label}`, about, folded("Method differs", odd.get(run) ?? []), folded(counted(run.cautions.length, "caution"), run.cautions)),
      make("td", { class: "number" }, star + figure[1], make("i", { style: `width:${(value / largest) * 100}%` }), marks && make("small", {}, marks)),
    );
  });
  const cut = ranked.length > rows.length ? `, the best ${rows.length}` : "";
  const head = make("tr", {}, make("th", {}, "Rank"), make("th", {}, "Run"), make("th", { class: "number" }, heading));
  return [
    make("h2", {}, `Measured with ${tool}: ${counted(ranked.length, "run")}${cut}`),
    methodCaveat(odd),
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
    const isRankable = (cell) => isValid(cell) && cell.context !== null && (cell.atOnce ?? cell.rate) !== undefined;
    const { metric, heading, candidates, place } = chooseCell(runs.flatMap((run) => run?.cells.filter(isRankable).map((cell) => ({ run, cell })) ?? []));
    looseChoices = [];
    if (!metric || !candidates.length) {
      const choice = place.length ? ` for this choice (${place.join(", ")})` : "";
      return output.replaceChildren(make("p", { class: "note" }, `None of these runs has a valid cell${choice}.`));
    }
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
  looseChoices = RANKING_CHOICES.slice(RANKING_CHOICES.indexOf(select.name) + 1);
  remember(select.name, select.value);
  showRanking(slugsToRank);
});
