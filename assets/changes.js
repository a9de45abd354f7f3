// The change from a base to each other run, as src/render/sheet/comparison/ gives it.
/* global vocabulary, fill, nameIn, counted, showCount, showChange, contextLabels, byLoad,
   rowsOf, pairsOf, isValid, changeOf, shownChangeOf, fateOf, isLoss, overallOf */
/* exported changesOf, tableOf, sideBySide, otherFigures, pillsOf, notesOn, legendOf, firstFew */

const MOST_PREFILL_COLUMNS = 8;
const BLANK = { main: "—", tone: "blank" };

/**
 * One for each run after the first, all with the same rows.
 * @param {RunRecord[]} runs
 * @returns {Changes[]}
 */
function changesOf(runs) {
  const rows = rowsOf(runs.map(({ cells }) => cells));
  const labels = contextLabels(runs.flatMap(({ cells }) => cells.map(({ context }) => rows.get(context) ?? null)));
  return runs.slice(1).map((run) => ({ pairs: pairsOf(runs[0], run, rows), labels }));
}

/** @param {Changes} changes @param {PhaseRecord} phase */
function pairsIn({ pairs }, phase) {
  return pairs.filter(({ at }) => at.phase === phase.key);
}

/**
 * @param {Pair} pair @param {Metric} metric
 * @returns {Tile}
 */
function tileOf(pair, metric) {
  const { words, statuses, tones } = vocabulary;
  const [was, now] = [pair.base, pair.next].map((cell) => (cell ? statuses[cell.status] : ""));
  const [change, fate] = [shownChangeOf(pair, metric), fateOf(pair)];
  if (change) {
    const figures = { main: showChange(change.percent), sub: fill(words.fromTo, change.baseText, change.nextText) };
    if (changeOf(pair, metric)) return { ...figures, mark: change.verdict, tone: tones[change.verdict] };
    if (fate) return { ...figures, mark: fate === "lost" ? fill(words.now, now) : fill(words.was, was), tone: "marked" };
    return { ...figures, mark: was === now ? fill(words.both, was) : fill(words.wasAndNow, was, now), tone: "marked" };
  }
  const tiles = {
    lost: { main: words.lost.term, sub: fill(words.now, now), tone: "fail" },
    lostSpeed: { main: words.lost.term, sub: fill(words.now, words.noSpeed), tone: "fail" },
    notMeasured: { main: words.notMeasured.term, tone: "skip" },
    gained: { main: words.gained.term, sub: fill(words.was, was), tone: "even" },
    new: { main: words.new.term, tone: "skip" },
  };
  return fate ? tiles[fate] : BLANK;
}

/**
 * Only the rows and columns that both runs have; the rest is listed in the notes.
 * @param {Changes} changes @param {PhaseRecord} phase @param {Metric} metric
 * @returns {Table | null}
 */
function tableOf(changes, phase, metric) {
  const { words, axes } = vocabulary;
  const pairs = pairsIn(changes, phase);
  const shared = pairs.filter((pair) => pair.base && pair.next);
  if (!shared.some((pair) => shownChangeOf(pair, metric) || (metric.key === "total" && isLoss(pair)))) return null;
  const overall = overallOf(pairs, metric);
  const head = {
    heading: `${phase.name} · ${nameIn(phase.key, metric)}`,
    caption: overall ? fill(words.caption, showChange(overall.percent), overall.verdict, counted(overall.cells, "shared cell")) : words.captionWithoutOverall,
  };
  const contexts = [...new Set(shared.map(({ at }) => at.context))];
  const loads = [...new Map(shared.map(({ at }) => [`${at.atOnce} ${at.rate}`, at])).values()].sort(byLoad);
  const byContext = Map.groupBy(pairs, ({ at }) => at.context);
  const tiles = contexts.map((context) => loads.map((load) => {
    const pair = byContext.get(context)?.find(({ at }) => byLoad(at, load) === 0);
    return pair ? tileOf(pair, metric) : BLANK;
  }));
  const isAtOnce = loads.every(({ atOnce }) => atOnce !== undefined);
  const heads = loads.map(({ load, atOnce }) => (isAtOnce || atOnce === undefined ? load : `${load} at once`));
  const lengths = contexts.map((context) => changes.labels.get(context) ?? "");
  if (phase.key === "prefill" && contexts.length <= MOST_PREFILL_COLUMNS) {
    const rows = heads.map((label, load) => ({ label, tiles: tiles.map((row) => row[load]) }));
    return { ...head, rowAxis: "Requests", columnAxis: "Context", columns: lengths, rows };
  }
  const columnAxis = isAtOnce ? axes.atOnce : loads.every(({ rate }) => rate !== undefined) ? axes.rate : axes.mixed;
  return { ...head, rowAxis: "Context", columnAxis, columns: heads, rows: lengths.map((label, row) => ({ label, tiles: tiles[row] })) };
}

/**
 * A run's own figure or status.
 * @param {CellRecord | undefined} cell @param {Metric} metric
 * @returns {Tile}
 */
function ownTile(cell, metric) {
  const figure = cell?.figures[metric.key];
  if (!cell || (!figure && isValid(cell))) return BLANK;
  if (!figure) return { main: vocabulary.statuses[cell.status], tone: "skip" };
  return isValid(cell) ? { main: figure[1], tone: "even" } : { main: figure[1], mark: vocabulary.statuses[cell.status], tone: "marked" };
}

/**
 * The figure leads, with its change below.
 * @param {Pair} pair @param {Metric} metric
 * @returns {Tile}
 */
function tileBeside(pair, metric) {
  const [tile, change] = [tileOf(pair, metric), shownChangeOf(pair, metric)];
  if (change) return { ...tile, main: change.nextText, sub: tile.main };
  return isLoss(pair) ? tile : ownTile(pair.next, metric);
}

/**
 * The rows of one phase: each cell that two runs have, and then the overall change.
 * @param {Changes[]} all @param {PhaseRecord} phase @param {Metric} metric
 * @returns {Table["rows"]}
 */
function rowsBeside(all, phase, metric) {
  const { words, tones } = vocabulary;
  const pairs = all.flatMap((changes, run) => pairsIn(changes, phase).map((pair) => ({ ...pair, run })));
  const cells = [...Map.groupBy(pairs.sort(({ at: a }, { at: b }) => (a.context ?? -1) - (b.context ?? -1) || byLoad(a, b)), ({ at }) => JSON.stringify(at)).values()];
  const rows = cells.flatMap((own) => {
    const [{ at, base }] = own;
    const tried = [base, ...own.map(({ next }) => next)].filter((cell) => cell !== undefined);
    if (tried.length < 2 || !tried.some((cell) => cell.figures[metric.key])) return [];
    const others = all.map((_, run) => own.find((pair) => pair.run === run)).map((pair) => (pair ? tileBeside(pair, metric) : BLANK));
    const place = `${all[0].labels.get(at.context)}${phase.key === "prefill" && at.atOnce === 1 ? "" : ` × ${at.load}`}`;
    return [{ label: `${phase.shortName} ${place}`, tiles: [ownTile(base, metric), ...others] }];
  });
  const overall = all.map((changes) => overallOf(pairsIn(changes, phase), metric));
  const tiles = overall.map((it) => (it ? { main: showChange(it.percent), mark: it.verdict, tone: tones[it.verdict] } : BLANK));
  return overall.some((it) => it && it.cells > 1) ? [...rows, { label: fill(words.overall, phase.shortName), tiles: [BLANK, ...tiles] }] : rows;
}

/**
 * A table for each metric, with a column for each run.
 * @param {Changes[]} all @param {string[]} names
 * @returns {Table[]}
 */
function sideBySide(all, names) {
  const { words, phases, metrics } = vocabulary;
  const tables = metrics.filter(({ isBasic }) => isBasic).map((metric) => ({
    heading: metric.name, caption: fill(words.captionBeside, names[0]), rowAxis: words.cell, columnAxis: "", columns: names,
    rows: phases.filter(({ tables }) => tables.includes(metric.key)).flatMap((phase) => rowsBeside(all, phase, metric)),
  }));
  // With one request at a time, its speed only repeats the total.
  const texts = tables.map(({ rows }) => rows.map(({ label, tiles }) => [label, ...tiles.flatMap(({ main, sub, mark }) => [main, sub, mark])].join()));
  return tables.filter((_, index) => texts[index].some((row) => !texts.slice(0, index).some((earlier) => earlier.includes(row))));
}

/**
 * The overall change of each metric that gets no table, for each run.
 * @param {Changes[]} all
 */
function otherFigures(all) {
  return vocabulary.metrics.filter(({ isBasic }) => !isBasic).flatMap((metric) => vocabulary.phases.flatMap((phase) => {
    const verdicts = all.map((changes) => {
      const [overall, total] = [metric, vocabulary.metrics[0]].map((it) => overallOf(pairsIn(changes, phase), it));
      const repeatsTotal = metric.key === "per-gpu" && overall && total && Math.abs(total.percent - overall.percent) < 0.05;
      return { text: overall ? `${showChange(overall.percent)} ${overall.verdict}` : BLANK.main, isNews: overall && !repeatsTotal };
    });
    return verdicts.some(({ isNews }) => isNews) ? [[metric.name, phase.name, ...verdicts.map(({ text }) => text)]] : [];
  }));
}

/**
 * A phase's overall change, and the cells that it leaves out.
 * @param {Changes} changes @param {PhaseRecord} phase
 * @returns {[text: string, tone: string][]}
 */
function pillsOf(changes, phase) {
  const { words, tones, metrics } = vocabulary;
  const pairs = pairsIn(changes, phase);
  const overall = overallOf(pairs, metrics[0]);
  const [lost, unmeasured] = [pairs.filter(isLoss).length, pairs.filter((pair) => fateOf(pair) === "notMeasured").length];
  /** @type {[string, string][]} */
  const pills = [];
  if (lost) pills.push([fill(words.cellsLost, showCount(lost), counted(pairs.filter(({ base }) => base).length, "cell")), "fail"]);
  if (overall && lost) pills.push([fill(words.inTheRest, showChange(overall.percent)), "even"]);
  if (overall && !lost) pills.push([`${showChange(overall.percent)} ${overall.verdict}`, tones[overall.verdict]]);
  if (unmeasured) pills.push([fill(words.cellsNotMeasured, counted(unmeasured, "cell")), "skip"]);
  return pills;
}

/** @param {string[]} items */
function firstFew(items) {
  const most = 4;
  return [...items.slice(0, most), ...(items.length > most ? [fill(vocabulary.words.andMore, `${items.length - most}`)] : [])].join("; ");
}

/** @param {Pair[]} pairs */
function inTableOrder(pairs) {
  return ["prefill", "decode", "end_to_end"].flatMap((phase) => pairs.filter(({ at }) => at.phase === phase));
}

/**
 * `8K × 8, 32; prefill 64K`
 * @param {Pair[]} pairs @param {Changes["labels"]} labels
 */
function describeCells(pairs, labels) {
  const most = 8;
  const rows = [...Map.groupBy(inTableOrder(pairs).map(({ at }) => at), (at) => `${at.phase} ${at.context}`).values()];
  const named = rows.slice(0, most).map((row) => {
    const { phase, context } = row[0];
    const loads = phase === "prefill" && row.every(({ atOnce }) => atOnce === 1) ? "" : ` × ${row.map(({ load }) => load).join(", ")}`;
    return `${phase === "decode" ? "" : `${phase.replaceAll("_", " ")} `}${labels.get(context)}${loads}`;
  });
  return [...named, ...(rows.length > most ? [fill(vocabulary.words.andMore, `${rows.slice(most).flat().length}`)] : [])].join("; ");
}

/** @param {Changes} changes */
function nearLengths({ pairs, labels }) {
  const near = inTableOrder(pairs).filter(({ base, next }) => base && next && base.context !== next.context);
  const rows = [...Map.groupBy(near, ({ at }) => at.context ?? 0)].sort(([a], [b]) => a - b);
  return rows.map(([context, [{ base, next }]]) => {
    return fill(vocabulary.words.length, labels.get(context) ?? "", ...[base, next].map((cell) => showCount(cell?.length ?? cell?.context ?? 0)));
  });
}

/**
 * The cells that have no change to show, and those that were matched by a near context.
 * @param {Changes} changes @param {string} whose
 * @returns {Note[]}
 */
function notesOn(changes, whose) {
  const { words, metrics } = vocabulary;
  /** @param {Phrase} phrase @param {...string} values */
  const note = ({ term, text }, ...values) => [{ term: whose + term, text: fill(text, ...values) }];
  /** @param {Phrase} phrase @param {...(Fate | null)} fates */
  const list = (phrase, ...fates) => {
    const pairs = changes.pairs.filter((pair) => fates.includes(fateOf(pair)));
    return pairs.length ? note(phrase, counted(pairs.length, "cell"), describeCells(pairs, changes.labels)) : [];
  };
  const hasCommonGround = changes.pairs.some((pair) => isLoss(pair) || metrics.some((metric) => shownChangeOf(pair, metric)));
  const cautions = [...(hasCommonGround ? [] : note(words.nothingInCommon)), ...list(words.lost, "lost", "lostSpeed")];
  const lengths = nearLengths(changes);
  return [
    ...cautions.map((caution) => ({ ...caution, isCaution: true })),
    ...(lengths.length ? note(words.lengths, firstFew(lengths)) : []),
    ...list(words.notMeasured, "notMeasured"),
    ...list(words.gained, "gained"),
    ...list(words.new, "new"),
  ];
}

/**
 * The explanations that the tiles need.
 * @param {Changes[]} all
 * @returns {Note[]}
 */
function legendOf(all) {
  const { words, phases } = vocabulary;
  const shown = all.flatMap((changes) => phases.flatMap((phase) => pairsIn(changes, phase).flatMap((pair) => {
    const metrics = vocabulary.metrics.filter(({ key }) => phase.tables.includes(key));
    return metrics.filter((metric) => shownChangeOf(pair, metric)).map((metric) => ({ at: pair.at, change: changeOf(pair, metric) }));
  })));
  const changes = shown.flatMap(({ change }) => change ?? []);
  const withDeviation = changes.filter(({ hasDeviation }) => hasDeviation).length;
  return [
    changes.length < shown.length && words.marked,
    changes.some(({ verdict }) => verdict === "noise") && words.noise,
    withDeviation < changes.length && (withDeviation ? words.someDeviation : words.noDeviation),
    shown.some(({ at }) => at.phase === "end_to_end") && words.endToEnd,
    shown.some(({ at }) => at.rate !== undefined) && words.arrivalRate,
  ].filter((phrase) => phrase !== false);
}
