"use strict";
// Numbers as people read them, rounded as in src/model/human.rs, and the fields of a cell record.
/* exported showSpeed, showWait, showMetric, showChange, counted, listed, contextLabels, loadLabel, loadPhrase,
   isValid, figureOf, rangeOf, byLoad */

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

/** @param {number} ms */
function showWait(ms) {
  if (ms < 0.95) return `${showTenths(ms)} ms`;
  return ms < 9999.5 ? `${showCount(ms)} ms` : `${showTenths(ms / 1000)} s`;
}

/** @param {Metric} metric @param {number} value */
function showMetric(metric, value) {
  if (metric.higherIsBetter) return showSpeed(value);
  return metric.key === "ttft" ? showWait(value) : `${showTenths(value)} ms`;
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
 * @param {CellRecord[]} cells
 * @returns {Map<number | null, string>}
 */
function contextLabels(cells) {
  const contexts = [...new Set(cells.map((cell) => cell[1]))].sort((a, b) => (a ?? -1) - (b ?? -1));
  const short = contexts.map((tokens) => (tokens === null ? "Unknown" : shortContext(tokens)));
  return new Map(
    contexts.map((tokens, index) => {
      const isAlone = short[index] !== short[index - 1] && short[index] !== short[index + 1];
      return [tokens, tokens === null || isAlone || tokens % 1024 === 0 ? short[index] : showCount(tokens)];
    }),
  );
}

/** @param {CellRecord} cell */
function loadLabel([, , atOnce, rate]) {
  if (atOnce !== null) return showCount(atOnce);
  return rate === null ? "Not fixed" : `${Number(rate < 0.01 ? rate.toPrecision(2) : rate.toFixed(2))} req/s`;
}

/** @param {CellRecord} cell */
function loadPhrase(cell) {
  return cell[2] === null ? loadLabel(cell) : counted(cell[2], "request");
}

/**
 * Requests at once, then arrival rates, then no fixed load.
 * @param {CellRecord} a @param {CellRecord} b
 */
function byLoad(a, b) {
  const last = Number.MAX_VALUE;
  return (a[2] ?? last) - (b[2] ?? last) || (a[3] ?? last) - (b[3] ?? last);
}

/** @param {CellRecord | undefined} cell */
function isValid(cell) {
  return cell?.[4] === 0;
}

/** @param {CellRecord | undefined} cell @param {number} metric */
function readingOf(cell, metric) {
  return /** @type {ReadingRecord} */ (cell?.[5 + metric]);
}

/** @param {CellRecord | undefined} cell @param {number} metric */
function figureOf(cell, metric) {
  const reading = readingOf(cell, metric);
  return Array.isArray(reading) ? reading[0] : (reading ?? null);
}

/**
 * The lowest and highest of a cell's repeats, if it has any.
 * @param {CellRecord | undefined} cell @param {number} metric
 */
function rangeOf(cell, metric) {
  const reading = readingOf(cell, metric);
  return Array.isArray(reading) ? { low: reading[1], high: reading[2] } : null;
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
  element.append(...children);
  return element;
}

/** @param {Element} script */
function dataIn(script) {
  return JSON.parse(script.textContent ?? "null");
}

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
// Capacity for the reader's own targets, by the rules and in the words of the binary.
/* global counted, listed, loadLabel, showSpeed, showWait, isValid, figureOf */
/* exported capacityOf, obstacleOf */

/** @typedef {{ minSpeed: number, maxTtft: number | null }} Targets */

/**
 * Why a cell does not meet the targets, and whether that shows a limit of the setup.
 * @param {CellRecord} cell @param {Targets} targets @param {string[]} statuses
 */
function obstacleOf(cell, { minSpeed, maxTtft }, statuses) {
  const [speed, ttft, status] = [figureOf(cell, 1), figureOf(cell, 2), statuses[cell[4]].toLowerCase()];
  if (!isValid(cell)) return { words: status, isLimit: status === "over capacity" };
  if (speed !== null && speed < minSpeed) return { words: `is too slow (${showSpeed(speed)} tok/s each)`, isLimit: true };
  if (ttft !== null && maxTtft !== null && ttft > maxTtft) return { words: `misses TTFT (${showWait(ttft)})`, isLimit: true };
  if (speed === null || (ttft === null && maxTtft !== null)) return { words: "without the figures to judge by", isLimit: false };
  return null;
}

/**
 * @param {CellRecord[]} cells one context's, by rising number of requests at once
 * @param {Targets} targets @param {string[]} statuses
 */
function capacityOf(cells, targets, statuses) {
  const obstacles = cells.map((cell) => obstacleOf(cell, targets, statuses));
  const best = obstacles.lastIndexOf(null);
  /** @type {{ loads: string[], words: string, isLimit: boolean }[]} */
  const groups = [];
  obstacles.forEach((obstacle, index) => {
    const last = groups.at(-1);
    if (!obstacle || index < best || last?.isLimit) return;
    if (last?.words === obstacle.words) last.loads.push(loadLabel(cells[index]));
    else groups.push({ ...obstacle, loads: [loadLabel(cells[index])] });
  });
  const causes = groups.map(({ loads, words }) => `${listed(loads)} ${words}`);
  if (!groups.length) causes.push("The edge of the test: no more requests were tried");
  else if (!groups.at(-1)?.isLimit) causes.push(best < 0 ? "no valid measurement" : "no valid measurement above");
  const speed = figureOf(cells[best], 1);
  return {
    answer: best < 0 ? "None" : counted(cells[best][2] ?? 0, "request"),
    explanation: `${speed === null ? "" : `${showSpeed(speed)} tok/s each. `}${causes.join("; ")}.`,
  };
}
// Enhances the run page, which is complete without it.
/* global one, all, make, dataIn, query, remember, capacityOf, obstacleOf */

/** @param {HTMLElement} matrix */
function keepMetricInAddress(matrix) {
  for (const radio of /** @type {HTMLInputElement[]} */ (all("input[type=radio]", matrix))) {
    if (query().get(radio.name) === radio.value) radio.checked = true;
    radio.addEventListener("change", () => remember(radio.name, radio.defaultChecked ? "" : radio.value));
  }
}

/** @param {HTMLElement} details @param {HTMLElement} cell */
function placeBeside(details, cell) {
  const margin = 8;
  const box = cell.getBoundingClientRect();
  details.classList.add("placed");
  const [width, height] = [details.offsetWidth, details.offsetHeight];
  const left = Math.min(box.left + (box.width - width) / 2, document.documentElement.clientWidth - width - margin);
  const top = box.bottom + height + margin < innerHeight ? box.bottom + 4 : box.top - height - 4;
  details.style.left = `${Math.max(margin, left)}px`;
  details.style.top = `${Math.max(margin, top)}px`;
}

/**
 * Pointing at a cell shows its details in passing; a click, a tap or Enter keeps them open.
 * @param {HTMLElement} cell
 */
function enhanceDetails(cell) {
  const details = /** @type {HTMLElement} */ (cell.nextElementSibling);
  const isPassing = () => details.matches(".passing:popover-open");
  /** @param {boolean} passing */
  const show = (passing) => {
    details.classList.toggle("passing", passing);
    details.togglePopover(true);
    placeBeside(details, cell);
  };
  cell.addEventListener("pointerenter", (event) => {
    if (event.pointerType === "mouse" && !document.querySelector(":popover-open:not(.passing)")) show(true);
  });
  cell.addEventListener("pointerleave", () => isPassing() && details.hidePopover());
  cell.addEventListener("blur", (event) => event.relatedTarget && details.togglePopover(false));
  cell.addEventListener("click", (event) => {
    event.preventDefault();
    if (details.matches(":popover-open") && !isPassing()) details.hidePopover();
    else show(false);
  });
}

function followScrolling() {
  const details = one(":popover-open");
  if (details) placeBeside(details, /** @type {HTMLElement} */ (details.previousElementSibling));
}

/** @param {HTMLElement} section */
function enhanceCapacity(section) {
  /** @type {[string[], (CellRecord | null)[][]]} */
  const [statuses, rows] = dataIn(one("script", section));
  const inputs = /** @type {HTMLInputElement[]} */ (all("input", section));
  const matrixRows = all(`#${section.dataset.phase} tbody tr`);
  /** @param {CellRecord | null} cell @returns {cell is CellRecord} */
  const counts = (cell) => cell !== null && cell[2] !== null;
  const update = () => {
    if (!inputs.every((input) => input.valueAsNumber >= 0)) return;
    const targets = { minSpeed: inputs[0].valueAsNumber, maxTtft: inputs[1]?.valueAsNumber ?? null };
    const cards = all(".card", section);
    rows.map((row) => row.filter(counts)).filter((cells) => cells.length).forEach((cells, index) => {
      const { answer, explanation } = capacityOf(cells, targets, statuses);
      one("b", cards[index]).textContent = answer;
      one("small", cards[index]).textContent = explanation;
    });
    rows.forEach((row, down) => row.forEach((cell, across) => {
      const meets = counts(cell) && !obstacleOf(cell, targets, statuses);
      matrixRows[down].children[across + 1].classList.toggle("meets", meets);
    }));
  };
  for (const input of inputs) {
    const name = section.dataset.phase === "decode" ? input.name : `${section.dataset.phase}-${input.name}`;
    const asked = Number.parseFloat(query().get(name) ?? "");
    input.readOnly = false;
    if (Number.isFinite(asked) && asked >= 0) input.valueAsNumber = asked;
    input.addEventListener("input", () => {
      remember(name, input.value === input.defaultValue ? "" : input.value);
      update();
    });
  }
  if (inputs.some((input) => input.value !== input.defaultValue)) update();
}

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
  for (const code of all("code", section)) {
    code.textContent = (code.textContent ?? "").replaceAll(section.dataset.standIn ?? "", here.origin + here.pathname);
  }
}

all(".matrix").forEach(keepMetricInAddress);
all("[popovertarget]").forEach(enhanceDetails);
all(".capacity").forEach(enhanceCapacity);
all(".code").forEach(addCopyButton);
all("[data-stand-in]").forEach(fillInAddress);
addEventListener("scroll", followScrolling, { capture: true, passive: true });
