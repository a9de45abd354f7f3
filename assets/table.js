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
