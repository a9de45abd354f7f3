// Compares the runs named in the address. The markup is that of templates/comparison.html, and a test holds it there.
/* global one, make, query, vocabulary, loadRuns, runLink, fill, valueIn, describe, listed, differencesOf, mismatchesOf,
   changesOf, tableOf, sideBySide, otherFigures, pillsOf, notesOn, legendOf, firstFew */

/**
 * The labels that the binary gave the runs, without the parts that these runs share or do not need.
 * @param {RunRecord[]} runs
 */
function namesOf(runs) {
  const own = runs.map(({ nameParts }) => nameParts.filter((part) => runs.some((other) => !other.nameParts.includes(part))));
  const longest = Math.max(...own.map((parts) => parts.length));
  const tries = Array.from({ length: longest }, (_, last) => own.map((parts, run) => parts.slice(0, last + 1).join(" · ") || runs[run].title));
  return tries.find((names) => new Set(names).size === runs.length) ?? runs.map((run) => run.slug);
}

/**
 * A caution for each way in which a run is not like for like with the base, or may not be.
 * @param {RunRecord[]} runs @param {string[]} names
 * @returns {Note[]}
 */
function cautionsOf(runs, names) {
  const { words } = vocabulary;
  const differing = runs.slice(1).flatMap((run, index) => {
    return Object.entries({ model: words.otherModel, hardware: words.otherHardware, method: words.otherMethod }).flatMap(([kind, { term, text }]) => {
      const rows = mismatchesOf(runs[0], run).filter(({ concern }) => concern === kind).map(describe);
      return rows.length ? [{ term, text: fill(text, names[index + 1], names[0], firstFew(rows)) }] : [];
    });
  });
  const unknown = Object.entries({ model: words.unknownModel, hardware: words.unknownHardware }).flatMap(([kind, { term, text }]) => {
    const silent = names.filter((_, run) => !runs[run].premises.some(({ concern }) => concern === kind));
    return silent.length ? [{ term, text: fill(text, listed(silent)) }] : [];
  });
  return [...differing, ...unknown].map((note) => ({ ...note, isCaution: true }));
}

/** @param {string} label @param {HTMLElement} table */
function scrolling(label, table) {
  return make("div", { class: "sm-scroll", tabindex: "0", role: "group", "aria-label": label }, table);
}

/** @param {Table} table */
function tableSection({ heading, caption, rowAxis, columnAxis, columns, rows }) {
  const [style, isWide] = [`--columns:${columns.length}`, columns.length > vocabulary.columnsOnPaper];
  /** @param {Tile} tile @param {number} column */
  const cell = ({ main, sub, mark, tone }, column) => make("td", { class: tone, ...(isWide && { "data-head": columns[column] }) },
    make("b", {}, main),
    ...(sub ? [" ", make("small", {}, sub)] : []),
    ...(mark ? [" ", make("small", { class: "mark" }, mark)] : []),
  );
  const head = make("thead", {},
    columnAxis && make("tr", {}, make("td", {}), make("th", { class: "axis", colspan: `${columns.length}`, scope: "colgroup" }, make("span", {}, columnAxis))),
    make("tr", {}, make("th", { class: "axis", scope: "col" }, rowAxis), ...columns.map((column) => make("th", { scope: "col" }, column))),
  );
  const body = make("tbody", {}, ...rows.map(({ label, tiles }) => make("tr", {}, make("th", { scope: "row" }, label), ...tiles.map(cell))));
  return make("section", { style },
    make("div", { class: "head" }, make("h2", {}, heading), make("p", {}, caption)),
    scrolling(heading, make("table", { class: isWide ? "tiles wide" : "tiles", style }, head, body)),
  );
}

/** @param {string} heading @param {string[]} columns @param {string[][]} rows */
function listSection(heading, columns, rows) {
  const head = make("thead", {}, make("tr", {}, ...columns.map((column) => make("th", { scope: "col" }, column))));
  const body = make("tbody", {}, ...rows.map((row) => make("tr", {}, ...row.map((field) => make("td", {}, field)))));
  const table = scrolling(`${heading} table`, make("table", { class: "plain" }, head, body));
  return rows.length ? make("section", {}, make("div", { class: "head" }, make("h2", {}, heading)), table) : "";
}

/** @param {string} kind @param {Note[]} notes */
function noteList(kind, notes) {
  return notes.length ? make("ul", { class: kind }, ...notes.map(({ term, text }) => make("li", {}, make("b", {}, `${term}:`), ` ${text}`))) : "";
}

/** @param {RunRecord} run @param {string} name @param {RunRecord[]} runs @param {Changes | undefined} changes from the base */
function runCard(run, name, runs, changes) {
  const asBase = new URLSearchParams([run, ...runs.filter((other) => other !== run)].map(({ slug }) => ["run", slug]));
  const outcomes = vocabulary.phases.flatMap((phase) => {
    const pills = (changes ? pillsOf(changes, phase) : []).flatMap(([text, tone]) => [" ", make("span", { class: `pill ${tone}` }, text)]);
    return pills.length ? [make("p", { class: "outcome" }, make("span", {}, phase.name), ...pills)] : [];
  });
  return make("div", { class: "card" },
    make("p", { class: "entry" },
      make("span", {}, changes ? vocabulary.words.compared : vocabulary.words.base),
      runLink(run, name),
      ...[run.title, run.subtitle].filter((line) => line && line !== name).map((line) => make("small", {}, line)),
    ),
    ...outcomes,
    changes ? make("a", { class: "rebase screen", href: `?${asBase}` }, "Make this the base") : "",
  );
}

/** @param {RunRecord[]} runs the first is the base */
function comparisonOf(runs) {
  const { words, phases, metrics } = vocabulary;
  const names = namesOf(runs);
  const [changes, differences, isPair] = [changesOf(runs), differencesOf(runs), runs.length === 2];
  /** @type {Note[]} */
  const notes = [
    ...cautionsOf(runs, names),
    ...changes.flatMap((own, index) => notesOn(own, isPair ? "" : `${names[index + 1]}: `)),
    ...(differences.length ? [] : [words.nothingDiffered]),
    ...legendOf(changes),
    ...runs.flatMap((run, index) => run.cautions.map((text) => ({ term: names[index], text }))),
  ];
  const tables = !isPair ? sideBySide(changes, names) : phases.flatMap((phase) => {
    return metrics.filter(({ key }) => phase.tables.includes(key)).flatMap((metric) => tableOf(changes[0], phase, metric) ?? []);
  });
  return [
    make("p", { class: "eyebrow" }, "Comparison"),
    make("h1", {}, fill(words.title, listed(names.slice(1)), names[0])),
    make("p", { class: "sub" }, fill(words.subtitle, names[0])),
    make("div", { class: "cards panels compared" }, ...runs.map((run, index) => runCard(run, names[index], runs, changes[index - 1]))),
    noteList("cautions", notes.filter(({ isCaution }) => isCaution)),
    make("div", { class: isPair ? "changes" : "changes abreast" }, ...tables.map(tableSection)),
    noteList("legend", notes.filter(({ isCaution }) => !isCaution)),
    listSection(words.otherFigures, [words.figure, words.phase, ...(isPair ? [words.change] : names.slice(1))], otherFigures(changes)),
    listSection(words.whatDiffered, [words.setting, ...names], differences.map((row) => [row.name, ...runs.map((_, run) => valueIn(row, run))])),
  ];
}

/** Shows what is left of a link some of whose runs are gone. */
async function showComparison() {
  const slugs = [...new Set(query().getAll("run"))];
  if (slugs.length < 2) return;
  /** @param {...(Node | string)} words */
  const tell = (...words) => one("#comparison .sub").after(make("p", { class: "caveat" }, ...words));
  try {
    const loaded = await loadRuns(slugs);
    const [runs, missing] = [loaded.filter((run) => run !== undefined), slugs.filter((_, index) => !loaded[index])];
    if (runs.length > 1) {
      one("#comparison").replaceChildren(...comparisonOf(runs));
      document.title = `${one("h1").textContent} · ${document.title}`;
    }
    const rest = runs.length === 1 ? [" That leaves only ", runLink(runs[0], runs[0].title), "."] : [];
    if (missing.length) tell(`This site has no run called ${missing.join(" or ")}. It may have been renamed or removed.`, ...rest);
  } catch (error) {
    tell(/** @type {Error} */ (error).message);
  }
}

showComparison();
