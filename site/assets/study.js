"use strict";
// Numbers and labels that depend on the reader's choice, as src/model/human.rs and src/render/labels.rs word them.
/* exported showCount, showTenths, showSpeed, showChange, counted, listed, contextLabels, byLoad */

/** @param {number} value */
function showCount(value) {
  return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** @param {number} value */
function showTenths(value) {
  const tenths = Math.round(value * 10);
  if (value >= 1e15) return value.toExponential(1).replace("+", "");
  return tenths === 0 && value > 0 ? "<0.1" : `${showCount(Math.floor(tenths / 10))}.${tenths % 10}`;
}

/** @param {number} speed */
function showSpeed(speed) {
  if (speed < 9999.95) return showTenths(speed);
  return speed < 999950 ? `${showTenths(speed / 1e3)}K` : `${showTenths(speed / 1e6)}M`;
}

/** @param {number} percent */
function showChange(percent) {
  return Math.abs(percent) < 0.05 ? "0.0%" : `${percent < 0 ? "−" : "+"}${showTenths(Math.abs(percent))}%`;
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${showCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string[]} items */
function listed(items) {
  return items.length > 1 ? `${items.slice(0, -1).join(", ")} and ${items.at(-1)}` : items.join("");
}

/** @param {number} tokens */
function shortContext(tokens) {
  const k = tokens / 1024;
  if (k < 1) return showCount(tokens);
  return `${k >= 10 || Math.round(k * 10) % 10 === 0 ? showCount(k) : showTenths(k)}K`;
}

/**
 * Labels in rising order. Contexts that would read alike are written in full.
 * @param {(number | null)[]} lengths
 * @returns {Map<number | null, string>}
 */
function contextLabels(lengths) {
  const contexts = [...new Set(lengths)].sort((a, b) => (a ?? -1) - (b ?? -1));
  const short = contexts.map((tokens) => (tokens === null ? "Unknown" : shortContext(tokens)));
  return new Map(
    contexts.map((tokens, index) => {
      const isAlone = short[index] !== short[index - 1] && short[index] !== short[index + 1];
      return [tokens, tokens === null || isAlone || tokens % 1024 === 0 ? short[index] : showCount(tokens)];
    }),
  );
}

/**
 * Requests at once, then arrival rates, then no fixed load.
 * @param {Position} a @param {Position} b
 */
function byLoad(a, b) {
  const last = Number.MAX_VALUE;
  return (a.atOnce ?? last) - (b.atOnce ?? last) || (a.rate ?? last) - (b.rate ?? last);
}
// Small helpers for pages and their addresses.
/* exported one, all, make, dataIn, query, remember */

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector @param {ParentNode} within
 * @returns {T}
 */
function one(selector, within = document) {
  return /** @type {T} */ (within.querySelector(selector));
}

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector @param {ParentNode} within
 * @returns {T[]}
 */
function all(selector, within = document) {
  return /** @type {T[]} */ ([...within.querySelectorAll(selector)]);
}

/**
 * Strings become text nodes, so users' text never becomes markup.
 * @param {string} tag @param {Record<string, string>} attributes @param {...(Node | string)} children
 */
function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  // A line may break between the words of a path or of `vllm_nvfp4`, and so need not break within one.
  const breakable = (/** @type {string} */ text) => text.split(/(?<=[_/])(?=\p{L}{3})/u).flatMap((piece, place) => (place ? [document.createElement("wbr"), piece] : [piece]));
  element.append(...children.flatMap((child) => (typeof child === "string" && tag !== "option" ? breakable(child) : [child])));
  return element;
}

/** @param {Element} script */
function dataIn(script) {
  return JSON.parse(script.textContent ?? "null");
}

// A browser leaves the focus where it is if a part of it shows, or if it lies under a sticky column.
addEventListener("focusin", ({ target }) => {
  if (target instanceof Element && target.matches(".sm-scroll :focus-visible")) target.scrollIntoView({ block: "nearest", inline: "nearest" });
});

function query() {
  return new URLSearchParams(location.search);
}

/**
 * Keeps a choice in the address, so that it survives a reload and can be shared.
 * @param {string} name @param {...string} values
 */
function remember(name, ...values) {
  const url = new URL(location.href);
  url.searchParams.delete(name);
  for (const value of values.filter(Boolean)) url.searchParams.append(name, value);
  if (url.href !== location.href) history.replaceState(null, "", url);
}
// When two figures tie, as in src/analysis/noise.rs. Both are held to comparisons.json and rankings.json in
// tests/fixtures.
/* exported tiesWith, starsOf, isUnsteady */

const LEAST_MARGIN = 0.02;
const MOST_MARGIN = 0.1;
/** Keeps a difference of exactly the margin from falling outside it by a rounding error. */
const MARGIN_SLACK = 1e-9;

/**
 * Whether they differ by no more than their deviations combined, taken as 2% to 10% of the better one.
 * @param {Figure} one @param {Figure} other @param {Metric["better"]} better
 */
function tiesWith([one, , oneNoise], [other, , otherNoise], better) {
  const best = better === "lower" ? Math.min(one, other) : Math.max(one, other);
  const combined = Math.hypot(oneNoise ?? 0, otherNoise ?? 0);
  return Math.abs(one - other) <= Math.min(Math.max(combined, LEAST_MARGIN * best), MOST_MARGIN * best) * (1 + MARGIN_SLACK);
}

/**
 * Which of these rivals get a star. Stars go down from the best, and stop at the first that does not tie with it.
 * @param {Figure[]} rivals @param {Metric["better"]} better
 */
function starsOf(rivals, better) {
  /** @param {Figure} figure */
  const merit = ([value]) => (better === "lower" ? -value : value);
  const ranked = rivals.toSorted((a, b) => merit(b) - merit(a) || (b[2] ?? 0) - (a[2] ?? 0));
  const firstBeaten = ranked.find((figure) => !tiesWith(figure, ranked[0], better));
  return rivals.map((figure) => !firstBeaten || merit(figure) > merit(firstBeaten));
}

/** @param {Figure} figure */
function isUnsteady([value, , noise]) {
  return (noise ?? 0) > MOST_MARGIN * value;
}
// Gives snippets a Copy button and the site's real address.
/* global one, all, make */

/** @param {HTMLElement} card */
function addCopyButton(card) {
  const code = one("code", card);
  const button = make("button", { "aria-live": "polite" }, "Copy");
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(code.textContent ?? "");
      button.textContent = "Copied";
    } catch {
      // Plain http has no clipboard.
      getSelection()?.selectAllChildren(code);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  one("h3", card).after(button);
}

/** @param {HTMLElement} section */
function fillInAddress(section) {
  const here = new URL(".", location.href);
  if (!here.protocol.startsWith("http")) return;
  one(".stand-in", section).remove();
  for (const code of all("code", section)) {
    code.textContent = (code.textContent ?? "").replaceAll(section.dataset.standIn ?? "", here.origin + here.pathname);
  }
}

all(".code").forEach(addCopyButton);
all("[data-stand-in]").forEach(fillInAddress);
// Search, filters, hidden columns and sorting for the tables of several runs. The address holds every choice, and
// each change draws the tables again from it.
/* global one, all, make, dataIn, query, counted, showCount, showTenths, starsOf */
{
  /**
   * @typedef {{key: string, name: string, values: string[], tiles: number[], unit?: string}} TableFilter
   * @typedef {{node: HTMLElement, column: TableColumn, run: number, value?: number, contest?: number, noise: number, first: Mark}} TableCell
   * @typedef {{node: HTMLElement, name: string, rival?: string, isFigure: boolean, isLower: boolean, isWinner: boolean}} TableColumn
   * @typedef {{node: HTMLElement, name: string, words: string, cells: TableCell[]}} TableRow
   * @typedef {{isBest: boolean, distance: string, bar: string}} Mark
   */
  const FILTERS_IN_VIEW = 3;
  const STAR = "★ ";
  const byName = new Intl.Collator("en", { numeric: true }).compare;

  /** The words of a text, each after a space. A number keeps its decimals, so that 5b does not find 1.5b. */
  const wordsOf = (/** @type {string} */ text) => ` ${text.toLowerCase().split(/[^\p{L}\p{N}.]+/u).join(" ").trim()}`;

  /** As `distance` in src/render/study/table.rs. @param {number} ratio */
  const showDistance = (ratio) => {
    const factor = Math.max(ratio, 1 / ratio);
    if (factor >= 2 && ratio > 0) return `${factor < 9.95 ? showTenths(factor) : showCount(factor)}× ${ratio > 1 ? "higher" : "lower"}`;
    return `${ratio < 1 ? "−" : "+"}${Math.round(Math.abs(ratio - 1) * 100)}%`;
  };

  /** @param {HTMLElement} box */
  const read = (box) => {
    const [corner, ...heads] = all("thead tr:last-child th", box);
    /** @type {TableColumn[]} */
    const columns = heads.map((node) => {
      const { name = "", rival, lower } = node.dataset;
      return { node, name, rival, isFigure: node.matches(".figure"), isWinner: node.matches(".winner"), isLower: lower !== undefined };
    });
    let runs = 0;
    /** @type {TableRow[]} */
    const rows = all("tbody tr", box).map((node) => {
      const cells = all("td", node).map((node, index) => {
        const [value, contest, noise = 0] = node.dataset.figure?.split(" ").map(Number) ?? [];
        const first = { isBest: node.matches(".best"), distance: one("i", node)?.textContent ?? "", bar: node.style.getPropertyValue("--bar") };
        return { node, column: columns[index], run: one("[data-run]", node) ? runs++ : -1, value, contest, noise, first };
      });
      const texts = all("th, .text, .fail, .warn, .skip, td:not(.winner) small", node).map((part) => part.textContent);
      return { node, name: one("th", node).textContent ?? "", words: wordsOf(texts.join(" ")), cells };
    });
    return { corner, columns, rows, filters: /** @type {TableFilter[]} */ (dataIn(one("script", box))) };
  };

  /** @param {TableCell} cell @param {Mark} mark @param {boolean} hasBase */
  const setMark = ({ node }, { isBest, distance, bar }, hasBase) => {
    const figure = one("b", node);
    node.className = isBest ? "best" : "even";
    node.style.setProperty("--bar", bar);
    figure.textContent = (isBest ? STAR : "") + figure.textContent?.replace(STAR, "");
    if (hasBase) return;
    one("i", node)?.remove();
    if (distance) figure.after(make("i", {}, ` ${distance.trim()}`));
  };

  /**
   * Stars and distances among the figures in view. A contest with all its figures in view keeps those of the page.
   * @param {TableCell[]} contest @param {Set<TableCell>} shown @param {boolean} hasBase
   */
  const judge = (contest, shown, hasBase) => {
    const { isLower } = contest[0].column;
    const left = contest.filter((cell) => shown.has(cell)).sort((a, b) => ((b.value ?? 0) - (a.value ?? 0)) * (isLower ? -1 : 1));
    const stars = starsOf(left.map(({ value = 0, noise }) => [value, "", noise]), isLower ? "lower" : "higher");
    left.forEach((cell, place) => {
      const ratio = (cell.value ?? 0) / (left[0].value ?? 0);
      const beaten = { isBest: false, distance: showDistance(ratio), bar: `${Math.round(100 * Math.min(ratio, 1 / ratio))}%` };
      const mark = stars[place] || !Number.isFinite(ratio) ? { isBest: left.length > 1, distance: "", bar: "" } : beaten;
      setMark(cell, left.length === contest.length ? cell.first : mark, hasBase);
    });
  };

  /**
   * As `winner` in src/render/sheet/winners.rs.
   * @param {TableCell[]} cells those of a row that are in view @param {Set<TableCell>} contested
   */
  const winnerOf = (cells, contested) => {
    const entrants = cells.filter((cell) => cell.column.rival !== undefined && cell.value !== undefined);
    const records = [...Map.groupBy(entrants, (cell) => cell.column.rival ?? "")].map(([name, own]) => {
      const starred = own.filter((cell) => cell.node.matches(".best"));
      return { name, stars: starred.length, merit: starred.reduce((all, cell) => all * (cell.value ?? 1) ** (cell.column.isLower ? -1 : 1), 1) };
    });
    const [first] = records.sort((a, b) => b.stars - a.stars || b.merit - a.merit);
    if (!first || (first.stars === 0 && records.length > 1)) return ["—"];
    const contests = new Set(entrants.filter((cell) => contested.has(cell)).map((cell) => cell.contest)).size;
    const tied = records.filter((record) => record.stars === first.stars).length - 1;
    const remarks = [first.stars === 0 && "no rival", contests > 1 && `${first.stars} of ${contests}`, tied > 0 && `+${tied} tied`].filter(Boolean);
    return remarks.length ? [`${first.name} `, make("small", {}, remarks.join(", "))] : [first.name];
  };

  /** Every value of a key. For a size, round limits that each let more in. @param {TableFilter} filter */
  const choicesOf = ({ values, unit }) => {
    if (unit === undefined) return values.map((value) => [value, value]);
    const limits = [0.5, 1, 2, 4, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024];
    const useful = new Set(values.map((size) => limits.find((limit) => Number(size) <= limit) ?? Math.ceil(Number(size))));
    return [...useful].map((limit) => [String(limit), `up to ${limit}${unit}`]);
  };

  /** @param {TableFilter} filter @param {string} choice @param {TableCell} cell */
  const passes = ({ values, tiles, unit }, choice, cell) => {
    const value = values[tiles[cell.run] - 1];
    return unit === undefined ? value === choice : Number(value) <= Number(choice);
  };

  /** @type {(() => void)[]} */
  const redraws = [];
  const redraw = () => redraws.forEach((draw) => draw());
  let isTyping = false;

  /** One step for Back, however many letters are typed. @param {Record<string, string[]>} choices */
  const choose = (choices, isLetter = false) => {
    const url = new URL(location.href);
    for (const [name, values] of Object.entries(choices)) {
      url.searchParams.delete(name);
      for (const value of values.filter(Boolean)) url.searchParams.append(name, value);
    }
    history[isTyping && isLetter ? "replaceState" : "pushState"](null, "", url);
    isTyping = isLetter;
    redraw();
  };

  /** @param {string} summary @param {HTMLElement[]} items */
  const menu = (summary, items) => (items.length ? [make("details", { class: "menu" }, make("summary", {}, summary), make("div", {}, ...items))] : []);

  /** @param {HTMLElement} box */
  const enhance = (box) => {
    const { corner, columns, rows, filters } = read(box);
    const named = (/** @type {string} */ name) => (box.dataset.id ? `${box.dataset.id}.${name}` : name);
    const [Q, HIDE, SORT, ORDER] = ["q", "hide", "sort", "order"].map(named);
    const cells = rows.flatMap((row) => row.cells);
    const contests = [...Map.groupBy(cells.filter((cell) => cell.contest !== undefined), (cell) => cell.contest).values()];

    const search = /** @type {HTMLInputElement} */ (make("input", { type: "search", placeholder: "Search rows", "aria-label": "Search rows", autocomplete: "off" }));
    search.addEventListener("input", () => choose({ [Q]: [search.value] }, true));
    const selects = filters.map((filter) => {
      const options = [["", "any"], ...choicesOf(filter)].map(([value, text]) => new Option(`${filter.name}: ${text}`, value));
      const select = /** @type {HTMLSelectElement} */ (make("select", { name: named(`where.${filter.key}`), "aria-label": filter.name }, ...options));
      select.addEventListener("change", () => choose({ [select.name]: [select.value] }));
      return select;
    });
    const ticks = columns.filter((column) => !column.isWinner).map(({ name }) => {
      const tick = /** @type {HTMLInputElement} */ (make("input", { type: "checkbox", value: name, checked: "" }));
      tick.addEventListener("change", () => choose({ [HIDE]: [...query().getAll(HIDE).filter((other) => other !== name), tick.checked ? "" : name] }));
      return tick;
    });
    const status = make("span", { role: "status" });
    const reset = make("button", { type: "button" }, "Show all");
    reset.addEventListener("click", () => {
      choose(Object.fromEntries([Q, HIDE, ...selects.map((select) => select.name)].map((name) => [name, []])));
      search.focus();
    });
    const hiding = ticks.length > 1 ? ticks.map((tick) => make("label", {}, tick, tick.value)) : [];
    const controls = make("div", { class: "table-tools screen" }, search, ...selects.slice(0, FILTERS_IN_VIEW), ...menu("More filters", selects.slice(FILTERS_IN_VIEW)), ...menu("Columns", hiding));
    box.prepend(controls, make("p", { class: "note shown" }, status, " ", reset));

    const heads = [corner, ...columns.map((column) => column.node)];
    heads.forEach((head, index) => {
      // The best first, then the other way round, then as it was.
      const column = columns[index - 1];
      const orders = column?.isFigure && !column.isLower ? ["descending", "ascending"] : ["ascending", "descending"];
      const button = make("button", { type: "button", title: "Sort by this column" }, ...head.childNodes);
      button.addEventListener("click", () => {
        const next = orders[orders.indexOf(head.ariaSort ?? "") + 1] ?? "";
        choose({ [SORT]: [next && (head.dataset.name ?? "")], [ORDER]: [next] });
      });
      head.append(button);
    });

    /** What the address leaves in view, with the controls set to match. @param {URLSearchParams} asked */
    const narrow = (asked) => {
      if (search.value !== (asked.get(Q) ?? "")) search.value = asked.get(Q) ?? "";
      ticks.forEach((tick) => (tick.checked = !asked.getAll(HIDE).includes(tick.value)));
      const chosen = selects.flatMap((select, index) => {
        const choice = asked.get(select.name) ?? "";
        if (![...select.options].some((option) => option.value === choice)) select.add(new Option(`${select.ariaLabel}: ${choice}`, choice));
        select.value = choice;
        select.classList.toggle("chosen", choice !== "");
        return choice ? [{ filter: filters[index], choice }] : [];
      });
      const words = wordsOf(search.value).trim().split(" ");
      const isLetIn = (/** @type {TableCell} */ cell) => chosen.every(({ filter, choice }) => passes(filter, choice, cell));
      const found = rows.filter((row) => words.every((word) => row.words.includes(` ${word}`)));
      const isTicked = (/** @type {TableColumn} */ column) => column.isWinner || !asked.getAll(HIDE).includes(column.name);
      const ticked = new Set(columns.filter(isTicked));
      const shown = new Set(found.flatMap((row) => row.cells).filter((cell) => ticked.has(cell.column) && cell.column.isFigure && isLetIn(cell)));
      const used = new Set([...shown].map((cell) => cell.column));
      return {
        shown,
        keptRows: new Set(found.filter((row) => !chosen.length || row.cells.some((cell) => shown.has(cell)))),
        keptColumns: new Set([...ticked].filter((column) => !chosen.length || !column.isFigure || used.has(column) || !shown.size)),
      };
    };

    /** Cells without a value stay last either way. @param {URLSearchParams} asked */
    const sorted = (asked) => {
      const place = heads.findIndex((head) => head.dataset.name === asked.get(SORT));
      const sign = asked.get(ORDER) === "descending" ? -1 : 1;
      heads.forEach((head, index) => (head.ariaSort = index !== place ? null : sign < 0 ? "descending" : "ascending"));
      if (place < 0) return rows;
      const isNumeric = heads[place].matches(".figure, .number");
      const keyOf = (/** @type {TableRow} */ row) => {
        const cell = row.cells[place - 1];
        if (isNumeric) return cell.node.matches(".out") ? undefined : cell.value;
        const text = cell?.node.textContent ?? row.name;
        return text === "—" ? undefined : text;
      };
      const keyed = rows.map((row) => ({ row, key: keyOf(row) }));
      const order = (/** @type {unknown} */ a, /** @type {unknown} */ b) => (isNumeric ? Number(a) - Number(b) : byName(String(a), String(b)));
      return keyed.sort((a, b) => Number(a.key === undefined) - Number(b.key === undefined) || sign * order(a.key, b.key) || 0).map(({ row }) => row);
    };

    let drawn = "[]";
    redraws.push(() => {
      const asked = query();
      const own = JSON.stringify([...asked].filter(([name]) => [Q, HIDE, SORT, ORDER].includes(name) || name.startsWith(named("where."))));
      if (own === drawn) return;
      drawn = own;
      const { shown, keptRows, keptColumns } = narrow(asked);
      contests.forEach((contest) => judge(contest, shown, "base" in box.dataset));
      const contested = new Set(contests.map((contest) => contest.filter((cell) => shown.has(cell))).filter((left) => left.length > 1).flat());
      for (const row of rows) {
        row.node.hidden = !keptRows.has(row);
        for (const cell of row.cells) {
          cell.node.hidden = !keptColumns.has(cell.column);
          cell.node.classList.toggle("out", cell.run >= 0 && cell.column.isFigure && !shown.has(cell));
          if (cell.column.isWinner) cell.node.firstElementChild?.replaceChildren(...winnerOf(row.cells.filter((cell) => shown.has(cell)), contested));
        }
      }
      const [above, totals] = [all("thead tr:not(:last-child) td[class]", box), all("tfoot td", box)];
      columns.forEach((column, index) => {
        for (const node of [column.node, above[index], totals[index]]) node?.toggleAttribute("hidden", !keptColumns.has(column));
        const entered = rows.map((row) => row.cells[index]).filter((cell) => contested.has(cell));
        const wins = entered.filter((cell) => cell.node.matches(".best")).length;
        if (column.isFigure) totals[index]?.replaceChildren(entered.length ? `${wins} of ${entered.length}` : "—");
      });
      const figures = [...keptColumns].filter((column) => column.isFigure).length;
      one("th.axis", box)?.setAttribute("colspan", String(Math.max(figures, 1)));
      box.style.setProperty("--figures", String(figures));

      const order = sorted(asked);
      one("tbody", box).append(...order.map((row) => row.node));
      order.filter((row) => keptRows.has(row)).forEach((row, index, inView) => {
        const isAgain = row.node.classList.toggle("again", row.name === inView[index - 1]?.name);
        one("th a", row.node)?.setAttribute("tabindex", isAgain ? "-1" : "0");
      });
      const parts = [
        keptRows.size < rows.length && `${keptRows.size} of ${counted(rows.length, "row")}`,
        keptColumns.size < columns.length && `${counted(columns.length - keptColumns.size, "column")} hidden`,
        [...keptRows].some((row) => row.cells.some((cell) => cell.node.matches(".out:not([hidden])"))) && "some cells hidden",
      ].filter(Boolean);
      const stars = contests.length ? " Stars count only what is shown." : "";
      status.textContent = keptRows.size ? (parts.length ? `${parts.join(", ")}.${stars}` : "") : "No row matches.";
    });
  };

  all(".table:not([data-cut])").filter((box) => all("tbody td", box).length > 2).forEach(enhance);
  redraw();
  addEventListener("popstate", () => {
    isTyping = false;
    redraw();
  });
  // An open menu closes with Escape, or when the reader turns to something else.
  addEventListener("click", ({ target }) => all(".menu[open]").forEach((open) => open.contains(/** @type {Node} */ (target)) || open.removeAttribute("open")));
  addEventListener("keydown", ({ key }) => {
    for (const open of key === "Escape" ? all(".menu[open]") : []) {
      open.removeAttribute("open");
      one("summary", open).focus();
    }
  });
}
// A study's tabs are links within the page, and work without this.
/* global all, query, remember */

// The switch that was pressed is gone with its tab, so its twin in the new tab takes the focus.
let pressed = -1;
for (const keys of all(".keys")) {
  all("p", keys).forEach((key, place) => key.addEventListener("click", () => (pressed = place)));
}
addEventListener("hashchange", () => {
  all(".tab:target .keys [aria-current]")[pressed]?.focus({ preventScroll: true });
  pressed = -1;
});

// A link may also name a tab by its label.
for (const tab of all(".tab").filter((tab) => tab.dataset.label === query().get("tab"))) {
  remember("tab");
  location.replace(`#${tab.id}`);
}
