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
// Capacity for the reader's own targets. src/analysis/capacity.rs is held to the same cases, in
// tests/fixtures/capacity.json, and every phrase comes from the binary.
/* global one, all, dataIn, query, remember, listed */

/** @typedef {{ minSpeed: number | null, maxTtft: number | null, statistic: string }} Targets */
/** @typedef {{ key: string, words: string, isLimit: boolean, isMiss?: boolean }} Obstacle */

/**
 * Why a cell does not meet the targets, or null if it does.
 * @param {CapacityCell} cell @param {Targets} targets @param {CapacityWords} words
 * @returns {Obstacle | null}
 */
function obstacleOf(cell, { minSpeed, maxTtft, statistic }, words) {
  const [speed, ttft] = [cell.speed, cell.ttft[statistic]];
  if (cell.status) return cell.status;
  const miss = { isLimit: true, isMiss: true };
  if (minSpeed !== null && speed && speed.value < minSpeed) return { key: "slow", words: speed.narrow && speed.narrow[0] >= minSpeed ? speed.narrow[1] : speed.miss, ...miss };
  if (maxTtft !== null && ttft && ttft.value > maxTtft) return { key: "late", words: ttft.narrow && ttft.narrow[0] <= maxTtft ? ttft.narrow[1] : ttft.miss, ...miss };
  const isUnmeasured = (minSpeed !== null && !speed) || (maxTtft !== null && !ttft);
  return isUnmeasured ? { key: "unmeasured", words: words.unmeasured, isLimit: false } : null;
}

/**
 * The cell that speaks for each load. Where several phases measured one, a miss in any of them counts.
 * @param {CapacityCell[]} cells @param {Targets} targets @param {CapacityWords} words
 */
function judgeLoads(cells, targets, words) {
  return [...Map.groupBy(cells, (cell) => cell.amount).values()].map((alike) => {
    const judged = alike.map((cell) => ({ cell, obstacle: obstacleOf(cell, targets, words) }));
    return judged.find(({ obstacle }) => obstacle?.isMiss) ?? judged.find(({ obstacle }) => !obstacle) ?? judged[0];
  });
}

/**
 * @param {CapacityCell[]} cells those of one card, by rising load
 * @param {Targets} targets @param {CapacityWords} words
 */
function capacityOf(cells, targets, words) {
  const loads = judgeLoads(cells, targets, words);
  const index = loads.findLastIndex(({ obstacle }) => !obstacle);
  const best = loads[index]?.cell;
  /** @type {(Obstacle & { loads: string[] })[]} */
  const groups = [];
  for (const { cell, obstacle } of loads.slice(index + 1)) {
    const last = groups.at(-1);
    if (!obstacle || last?.isLimit) break;
    if (last?.key === obstacle.key) last.loads.push(cell.load);
    else groups.push({ ...obstacle, loads: [cell.load] });
  }
  const causes = groups.map((group) => `${listed(group.loads)} ${group.words}`);
  if (!groups.length) causes.push(words.edge);
  else if (!groups.at(-1)?.isLimit) causes.push(best ? words.nothingAbove : words.nothingValid);
  const sentence = causes.join("; ").replace(/^./, (first) => first.toUpperCase());
  const lower = loads.slice(0, Math.max(index, 0)).findLast(({ obstacle }) => obstacle?.isMiss);
  const below = lower ? ` ${words.below} ${lower.cell.load} ${lower.obstacle?.words}.` : "";
  return { answer: best?.answer ?? words.none, explanation: `${best?.summary ?? ""}${sentence}.${below}` };
}

/**
 * An empty field is no limit, and so is 0, which stands for it in the address.
 * @param {HTMLElement} section
 * @returns {Targets}
 */
function targetsIn(section) {
  /** @param {string} name */
  const valueOf = (name) => /** @type {HTMLInputElement | null} */ (one(`[name=${name}]`, section))?.value ?? "";
  /** @param {string} name */
  const limit = (name) => (Number(valueOf(name)) > 0 ? Number(valueOf(name)) : null);
  return { minSpeed: limit("min-tok-s"), maxTtft: limit("max-ttft-ms"), statistic: valueOf("ttft") };
}

/** @param {HTMLElement} section */
function enhanceCapacity(section) {
  /** @type {{ words: CapacityWords, cards: CapacityCell[][] }} */
  const { words, cards } = dataIn(one("script", section));
  const update = () => {
    const targets = targetsIn(section);
    all(".card", section).forEach((card, index) => {
      const { answer, explanation } = capacityOf(cards[index], targets, words);
      one("b", card).textContent = answer;
      one("small", card).textContent = explanation;
    });
    const meeting = new Set(cards.flat().filter((cell) => !obstacleOf(cell, targets, words)).map((cell) => `${cell.index}`));
    for (const tile of all("[data-cell]")) tile.classList.toggle("meets", meeting.has(tile.dataset.cell ?? ""));
  };
  for (const field of /** @type {(HTMLInputElement | HTMLSelectElement)[]} */ (all("input, select", section))) {
    const usual = field.getAttribute("value") ?? one("[selected]", field).getAttribute("value");
    const asked = query().get(field.name) ?? "";
    if (field instanceof HTMLSelectElement) {
      field.disabled = field.length < 2;
      if ([...field.options].some((option) => option.value === asked)) field.value = asked;
    } else {
      const number = Number.parseFloat(asked);
      field.readOnly = false;
      if (Number.isFinite(number) && number >= 0) field.value = number ? `${number}` : "";
    }
    field.addEventListener("input", () => {
      remember(field.name, field.value === usual ? "" : field.value || "0");
      update();
    });
  }
  update();
}

all(".capacity").forEach(enhanceCapacity);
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
// Enhances the run page, which is complete without it.
/* global one, all, query, remember */

/** @param {HTMLElement} matrix */
function keepMetricInAddress(matrix) {
  for (const radio of /** @type {HTMLInputElement[]} */ (all("input[type=radio]", matrix))) {
    if (query().get(radio.name) === radio.value) radio.checked = true;
    radio.addEventListener("change", () => remember(radio.name, radio.defaultChecked ? "" : radio.value));
  }
}

/** @param {HTMLElement} details @param {HTMLElement} cell */
function placeBeside(details, cell) {
  // On a phone, the stylesheet puts the details along the bottom of the screen.
  if (matchMedia("(max-width: 640px)").matches) return;
  const margin = 8;
  const box = cell.getBoundingClientRect();
  details.classList.add("placed");
  const [width, height] = [details.offsetWidth, details.offsetHeight];
  const left = Math.min(box.left + (box.width - width) / 2, document.documentElement.clientWidth - width - margin);
  const fitsBelow = box.bottom + height + margin < innerHeight;
  const fitsAbove = box.top - height > margin;
  // Where it fits neither below nor above, it stands at the side, so that it never hides its own cell.
  const aside = box.left > width + 2 * margin ? box.left - width - 4 : box.right + 4;
  const top = fitsBelow ? box.bottom + 4 : fitsAbove ? box.top - height - 4 : innerHeight - height - margin;
  details.style.left = `${Math.max(margin, fitsBelow || fitsAbove ? left : Math.min(aside, innerWidth - width - margin))}px`;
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
  cell.parentElement?.addEventListener("focusout", ({ relatedTarget }) => {
    if (relatedTarget instanceof Node && !cell.parentElement?.contains(relatedTarget)) details.togglePopover(false);
  });
  cell.addEventListener("click", (event) => {
    event.preventDefault();
    if (details.matches(":popover-open") && !isPassing()) details.hidePopover();
    else {
      cell.scrollIntoView({ block: "nearest" });
      show(false);
    }
  });
}

function followScrolling() {
  const details = one(":popover-open");
  if (details) placeBeside(details, /** @type {HTMLElement} */ (details.previousElementSibling));
}

all(".matrix").forEach(keepMetricInAddress);
all("button[popovertarget]").forEach(enhanceDetails);
addEventListener("scroll", followScrolling, { capture: true, passive: true });
