// Compares the runs named in the address, as the binary does for a prepared comparison.
/* global one, make, query, vocabulary, loadRuns, runLink, counted, contextLabels, loadLabel, byLoad, showMetric,
   showChange, pairsOf, changeOf, overallOf, isLost, isGained, differencesOf, positionKey */

/** @typedef {Map<number | null, string>} Labels */

/**
 * The shortest ends of the runs' paths that tell them apart.
 * @param {RunRecord[]} runs
 */
function namesOf(runs) {
  const ends = [1, 2, 3].map((parts) => runs.map((run) => run.name.split("/").slice(-parts).join("/")));
  return ends.find((names) => new Set(names).size === runs.length) ?? runs.map((run) => run.slug);
}

/** @param {string} label @param {HTMLElement} table */
function scrolling(label, table) {
  return make("div", { class: "sm-scroll", tabindex: "0", role: "group", "aria-label": label }, table);
}

/** @param {string} heading @param {string} caption */
function sectionHead(heading, caption) {
  return make("div", { class: "head" }, make("h2", {}, heading), make("p", {}, caption));
}

/** @param {Pair | undefined} pair @param {number} index */
function changeTile(pair, index) {
  const metric = vocabulary.metrics[index];
  /** @param {string} tone @param {string} main @param {...string} lines */
  const tile = (tone, main, ...lines) => make("td", { class: tone }, make("b", {}, main), ...lines.flatMap((line) => [" ", make("small", {}, line)]));
  /** @param {CellRecord | undefined} cell */
  const status = (cell) => (cell ? vocabulary.statuses[cell[4]].toLowerCase() : "not measured");
  const change = pair && changeOf(pair, index, metric.higherIsBetter);
  if (change) {
    const tone = change.verdict === "better" || change.verdict === "worse" ? change.verdict : "even";
    const fromTo = `${showMetric(metric, change.base)} to ${showMetric(metric, change.next)}`;
    return tile(tone, showChange(change.percent), fromTo, change.verdict);
  }
  if (pair && isLost(pair)) return tile("fail", "Lost", `now ${status(pair.next)}`);
  return pair && isGained(pair) ? tile("even", "Gained", `was ${status(pair.base)}`) : tile("blank", "—");
}

/** @param {Pair[]} pairs those of one phase @param {number} index @param {Labels} labels @param {string} whose */
function changeMatrix(pairs, index, labels, whose) {
  const metric = vocabulary.metrics[index];
  const changes = pairs.flatMap((pair) => changeOf(pair, index, metric.higherIsBetter) ?? []);
  if (!changes.length) return "";
  const phase = vocabulary.phases[pairs[0].at[0]];
  const heading = `${whose}${phase.name} · ${phase.key === "prefill" && index === 0 ? "Prompt tok/s" : metric.name}`;
  const overall = overallOf(changes, metric.higherIsBetter);
  const caption = `${showChange(overall.percent)} (${overall.verdict}), the geometric mean of ${counted(overall.cells, "shared cell")}`;

  const shared = pairs.filter((pair) => pair.base && pair.next).map((pair) => pair.at);
  const byPosition = new Map(pairs.map((pair) => [positionKey(pair.at), pair]));
  const loads = [...new Map(shared.toSorted(byLoad).map((cell) => [`${cell[2]} ${cell[3]}`, cell])).values()];
  const rows = [...new Set(shared.map((cell) => cell[1]))].map((context) => {
    const tiles = loads.map((load) => changeTile(byPosition.get(positionKey([load[0], context, load[2], load[3], 0])), index));
    return make("tr", {}, make("th", { scope: "row" }, labels.get(context) ?? ""), ...tiles);
  });
  const axis = loads.every((load) => load[2] !== null) ? "Requests at once" : "Load";
  const head = make("thead", {},
    make("tr", {}, make("td", {}), make("th", { class: "axis", colspan: `${loads.length}`, scope: "colgroup" }, make("span", {}, axis))),
    make("tr", {}, make("th", { class: "axis", scope: "col" }, "Context"), ...loads.map((load) => make("th", { scope: "col" }, loadLabel(load)))),
  );
  const table = make("table", { class: "tiles" }, head, make("tbody", {}, ...rows));
  return make("section", { style: `--columns:${loads.length}` }, sectionHead(heading, caption), scrolling(heading, table));
}

/** @param {Pair[]} pairs @param {Labels} labels */
function describeCells(pairs, labels) {
  const rows = Map.groupBy(pairs, ({ at }) => `${vocabulary.phases[at[0]].name.toLowerCase()} ${labels.get(at[1])}`);
  return [...rows].map(([row, cells]) => `${row} × ${cells.map(({ at }) => loadLabel(at)).join(", ")}`).join("; ");
}

/**
 * @param {Pair[]} pairs @param {Labels} labels @param {string} whose
 * @returns {[term: string, text: string][]}
 */
function notesOn(pairs, labels, whose) {
  const changes = pairs.flatMap((pair) => vocabulary.metrics.flatMap((metric, index) => changeOf(pair, index, metric.higherIsBetter) ?? []));
  const [lost, gained] = [pairs.filter(isLost), pairs.filter(isGained)];
  const which = changes.every((change) => change.isOneSample) ? "each cell was" : "some cells were";
  /** @type {[unknown, string, string][]} */
  const notes = [
    [!changes.length, "Nothing in common", "no cell is valid in both runs at the same phase, context and load."],
    [lost.length, "Lost", `${counted(lost.length, "cell")} valid only in the base (${describeCells(lost, labels)}).`],
    [gained.length, "Gained", `${counted(gained.length, "cell")} not valid in the base (${describeCells(gained, labels)}).`],
    [changes.some((change) => change.verdict === "noise"), "Noise", "the change lies within the spread of the repeats."],
    [changes.some((change) => change.isOneSample), "One sample", `${which} measured once, so a small change may be noise.`],
  ];
  return notes.filter(([applies]) => applies).map(([, term, text]) => [whose + term, text]);
}

/** @param {ReturnType<typeof differencesOf>} differences @param {string[]} names */
function whatDiffered(differences, names) {
  if (!differences.length) return make("section", {}, sectionHead("What differed", "nothing that the result files or their settings record"));
  /** @param {string} tag @param {string[]} fields */
  const row = (tag, fields) => make("tr", {}, ...fields.map((field) => make(tag, {}, field)));
  const body = make("tbody", {}, ...differences.map(({ name, values }) => row("td", [name, ...values])));
  const table = make("table", { class: "plain" }, make("thead", {}, row("th", ["Setting", ...names])), body);
  return make("section", {}, sectionHead("What differed", ""), scrolling("What differed", table));
}

/** @param {RunRecord} run @param {string} name @param {RunRecord[]} runs */
function runCard(run, name, runs) {
  const asBase = new URLSearchParams([run, ...runs.filter((other) => other !== run)].map(({ slug }) => ["run", slug]));
  const role = run === runs[0] ? "Base" : make("a", { href: `?${asBase}` }, "Make this the base");
  const about = [run.title, run.subtitle, ...run.caveats].map((line) => make("small", {}, line));
  return make("p", { class: "card entry" }, make("span", {}, role), runLink(run, name), ...about);
}

/** @param {RunRecord[]} runs the first is the base */
function comparisonOf(runs) {
  const names = namesOf(runs);
  const labels = contextLabels(runs.flatMap((run) => run.cells));
  const differences = differencesOf(runs, vocabulary.launchGroup);
  const methods = differences.filter(({ group }) => group === vocabulary.methodGroup).map(({ name }) => name);
  const others = runs.slice(1).map((run, index) => ({
    pairs: pairsOf(runs[0].cells, run.cells),
    whose: runs.length > 2 ? `${names[index + 1]}: ` : "",
  }));
  const notes = others.flatMap(({ pairs, whose }) => notesOn(pairs, labels, whose));
  const prefillLast = [1, 2, 0];
  const matrices = others.flatMap(({ pairs, whose }) => prefillLast.flatMap((phase) => {
    const inPhase = pairs.filter(({ at }) => at[0] === phase);
    const shown = vocabulary.metrics.flatMap(({ key }, index) => (phase > 0 || key === "total" || key === "ttft" ? [index] : []));
    return shown.map((index) => changeMatrix(inPhase, index, labels, whose));
  }));
  const warning = `Methods differ: the runs were not measured alike (${methods.join(", ")}), which can explain part of any change.`;
  return [
    make("div", { class: "cards panels compared" }, ...runs.map((run, index) => runCard(run, names[index], runs))),
    methods.length ? make("p", { class: "caveat" }, warning) : "",
    make("ul", { class: "legend" }, ...notes.map(([term, text]) => make("li", {}, make("b", {}, `${term}:`), ` ${text}`))),
    whatDiffered(differences, names),
    make("div", { class: "changes" }, ...matrices),
  ];
}

async function showComparison() {
  const slugs = [...new Set(query().getAll("run"))];
  if (slugs.length < 2) return;
  try {
    const runs = await loadRuns(slugs);
    const missing = slugs.filter((_, index) => !runs[index]);
    if (missing.length) throw new Error(`This site has no run called ${missing.join(" or ")}. It may have been renamed or removed.`);
    one("#comparison").replaceChildren(...comparisonOf(runs.filter((run) => run !== undefined)));
  } catch (error) {
    one("#comparison").append(make("p", { class: "caveat" }, /** @type {Error} */ (error).message));
  }
}

showComparison();
