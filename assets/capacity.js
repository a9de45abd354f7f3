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
