// What the binary writes for the scripts, in src/render/pages/browser_data.rs and index.rs.

/** A single sample, or the median, lowest and highest of several. */
type ReadingRecord = number | [number, number, number] | null | undefined;

/** Only a valid cell has readings, one for each metric. */
type CellRecord = [
  phase: number,
  context: number | null,
  atOnce: number | null,
  rate: number | null,
  status: number,
  ...readings: ReadingRecord[],
];

interface RunRecord {
  slug: string;
  name: string;
  title: string;
  subtitle: string;
  tool: string | null;
  caveats: string[];
  facts: [group: number, name: string, value: string][];
  cells: CellRecord[];
}

interface Metric {
  key: string;
  name: string;
  unit: string;
  higherIsBetter: boolean;
}

interface Vocabulary {
  root: string;
  shards: [firstSlug: string, link: string][];
  phases: { key: string; name: string }[];
  metrics: Metric[];
  statuses: string[];
  methodGroup: number;
  launchGroup: number;
}

type IndexRecord = [
  slug: string,
  run: string,
  searchText: string,
  model: string | null,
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

type Verdict = "better" | "worse" | "noise" | "same";

/** The cells of two runs at one position; `at` is whichever of them exists. */
interface Pair {
  at: CellRecord;
  base?: CellRecord;
  next?: CellRecord;
}

interface Change {
  base: number;
  next: number;
  percent: number;
  verdict: Verdict;
  isOneSample: boolean;
}
