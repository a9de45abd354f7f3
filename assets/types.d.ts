// What the binary writes for the scripts, in src/render/pages/browser_data.rs and run_index.rs.

/** A list rather than an object, because a site has hundreds of thousands of them. */
type Figure = [value: number, text: string, deviation?: number];

interface Position {
  phase: string;
  context: number | null;
  atOnce?: number;
  rate?: number;
  /** As the head of a column. */
  load: string;
}

interface CellRecord extends Position {
  status: string;
  /** The real length of a prompt, where it is not the context. */
  length?: number;
  /** Equal for cells that sent the same requests from one data set. */
  replay?: string;
  /** For prefill on top of a cached context: that context, and the name of the test. */
  depth?: [tokens: number, name: string];
  /** By metric. Queued and Partly failed cells have them too. */
  figures: Partial<Record<string, Figure>>;
}

interface Param {
  group: number;
  key: string;
  name: string;
  value: string;
  /** What is compared, where it is not the value. */
  meaning?: string;
  isFlag?: true;
}

/** What must agree for two runs to be like for like. */
interface Premise {
  concern: "model" | "hardware" | "method";
  name: string;
  value: string;
  meaning?: string;
}

interface Mismatch {
  concern: Premise["concern"];
  name: string;
  values: string[];
}

interface RunRecord {
  slug: string;
  /** What sets it apart from the runs with its title. */
  label: string;
  model: string | null;
  /** The parts of its title, then those of its label, and one of its cells. */
  nameParts: string[];
  title: string;
  subtitle: string;
  tool: string | null;
  cautions: string[];
  params: Param[];
  premises: Premise[];
  cells: CellRecord[];
}

interface Metric {
  key: string;
  name: string;
  better: "higher" | "lower" | "neither";
  isBasic: boolean;
}

interface PhaseRecord {
  key: string;
  name: string;
  shortName: string;
  /** The metrics that a comparison shows as tables. */
  tables: string[];
}

interface Phrase {
  term: string;
  text: string;
}

/** From src/render/sheet/comparison/phrases.rs. */
type Phrasebook =
  Record<
    | "title" | "subtitle" | "base" | "compared" | "prefillSpeed" | "caption" | "captionWithoutOverall" | "fromTo"
    | "was" | "now" | "both" | "wasAndNow" | "noSpeed" | "cellsLost" | "inTheRest" | "cellsNotMeasured" | "otherFigures"
    | "whatDiffered" | "setting" | "notSet" | "notRecorded" | "andMore" | "length" | "figure" | "phase" | "change"
    | "cell" | "overall" | "captionBeside",
    string
  > &
  Record<
    | "nothingDiffered" | "otherModel" | "otherHardware" | "otherMethod" | "nothingInCommon" | "lost" | "notMeasured"
    | "gained" | "new" | "lengths" | "noise" | "noDeviation" | "someDeviation" | "marked" | "endToEnd" | "arrivalRate"
    | "unknownModel" | "unknownHardware",
    Phrase
  >;

interface Vocabulary {
  root: string;
  shards: [firstSlug: string, link: string][];
  phases: PhaseRecord[];
  /** The total speed comes first. */
  metrics: Metric[];
  statuses: Record<string, string>;
  tones: Record<Verdict, string>;
  axes: Record<"atOnce" | "rate" | "mixed", string>;
  columnsOnPaper: number;
  words: Phrasebook;
}

type IndexRecord = [
  slug: string,
  run: string,
  searchText: string,
  hardware: string | null,
  engine: string | null,
  tool: string | null,
  tags: string[],
  date: string | null,
  phase: number | null,
  oneRequest: number | null,
  peak: number | null,
  prefill: number | null,
];

/** Each run is given as its distance from the one before it in the list. None stands for all of them. */
type IndexedValue = [shown: string, recorded: string | null, runs: number[]];

interface IndexedParameter {
  key: string;
  label: string;
  /** Whether it may be offered as a filter. */
  isChoice: boolean;
  /** In rising order. */
  values: IndexedValue[];
}

type Verdict = "better" | "worse" | "changed" | "noise" | "same";
type Fate = "lost" | "lostSpeed" | "notMeasured" | "gained" | "new";

/** The cells of two runs at one position. Each keeps its own context, which may differ a little. */
interface Pair {
  at: Position;
  base?: CellRecord;
  next?: CellRecord;
}

interface Changes {
  pairs: Pair[];
  labels: Map<number | null, string>;
}

interface Change {
  baseText: string;
  nextText: string;
  percent: number;
  verdict: Verdict;
  hasDeviation: boolean;
}

interface Difference {
  name: string;
  /** One for each run. */
  found: (Param | undefined)[];
  /** Whether the run has a launch command without this flag. */
  isUnset: boolean[];
}

interface Tile {
  main: string;
  sub?: string;
  mark?: string;
  tone: string;
}

interface Table {
  heading: string;
  caption: string;
  rowAxis: string;
  columnAxis: string;
  columns: string[];
  rows: { label: string; tiles: Tile[] }[];
}

interface Note extends Phrase {
  isCaution?: boolean;
}

/** A figure, and what to say when it misses its target. */
interface Measured {
  value: number;
  miss: string;
  /** Where rounding flatters it: the figure in `miss`, and what to say instead if that would meet the target. */
  narrow?: [number, string];
}

/** From src/render/pages/capacity.rs. */
interface CapacityCell {
  /** The `data-cell` of its tile. */
  index: number | null;
  load: string;
  amount: number;
  answer: string;
  summary: string;
  /** Only where the cell can meet no target. */
  status?: { key: string; words: string; isLimit: boolean };
  speed: Measured | null;
  /** By statistic. */
  ttft: Partial<Record<string, Measured>>;
}

type CapacityWords = Record<"none" | "below" | "edge" | "nothingAbove" | "nothingValid" | "unmeasured", string>;
