// @ts-check
// A results folder with every shape of run that is hard to lay out.
import fs from "node:fs";
import path from "node:path";
import { cell, folder, repository, result } from "./support.js";

/** @param {number} count */
const upTo = (count) => Array.from({ length: count }, (_, index) => index);

const tails = { ttft_p95_ms: 2619, ttft_p99_ms: 9876, tbt_ms: 12.5, latency_ms: 4321, power_w: 1332, acceptance_percent: 67.6 };
const machine = { hardware: { gpu: "RTX PRO 6000 Blackwell Max-Q Workstation Edition", gpu_count: 8 }, engine: { name: "vllm" }, date: "2026-03-04" };
const withheld = { total_tok_s: undefined, per_request_tok_s: undefined, ttft_ms: undefined, reason: "needs 9,999,999 tokens, the cache holds 1,000" };

export function shapes() {
  const results = folder({
    "wide.json": result("wide", upTo(3).flatMap((row) => upTo(14).map((column) => {
      const status = ["implausible", "over_capacity"][column - 11 - row];
      return cell(8192 * row, 2 ** column, 2222.2 + 700 * column, status ? { status, ...withheld } : { ...tails, ttft_ms: 2619 });
    })), { ...machine, caveats: ["The second GPU was throttled for most of the test, so every figure is lower than the machine can reach."] }),
    "repeats.json": result("repeats", upTo(8).flatMap((column) => [cell(0, column + 1, 8888.8), cell(0, column + 1, 4444.4)])),
    "marked.json": result("marked", upTo(8).map((column) => {
      return cell(0, column + 1, 1234.5, { phase: "end_to_end", status: column % 2 ? "partial" : "queued", reason: `${column} of 64 requests waited` });
    })),
    "one-cell.json": result("one-cell", [cell(1024, 16, 999.9, { phase: "end_to_end", ...tails })], machine),
    "one-column.json": result("one-column", upTo(6).map((row) => cell(4096 * row, 1, 90 - 7 * row, tails)), machine),
    "sweep.json": result("sweep", upTo(200).flatMap((row) => [cell(512 * row, 1, 9000 / (100 + row)), cell(512 * row, 1, 9e5 / (200 + row), { phase: "prefill" })])),
    [`${"a-long-folder/".repeat(6)}long.json`]: result(`WWW-通义千问-${"Qwen3.5-397B-A17B-".repeat(6)}`, [cell(0, 1, 50), cell(0, 512, 123456)], machine),
    "ubatch-512.json": result("tuned", [cell(0, 1, 50), cell(0, 4, 150)], machine),
    "ubatch-1024.json": result("tuned", [cell(0, 1, 60), cell(0, 4, 190)], machine),
    "speedmatrix.toml": `
pattern = "ubatch-{n_ubatch}"

[[compare]]
name = "Tuning"
runs = ["wide", "repeats"]

[[study]]
name = "Batch"
rows = ["n_ubatch"]
columns = ["concurrency"]
where = { model = "tuned" }

[[study]]
name = "Keys"
rows = ["model"]
tabs = ["phase", "concurrency"]
where = { context = 0, concurrency = [1, 4] }

[[study]]
name = "Wide"
rows = ["model", "context"]
columns = ["concurrency"]
tabs = ["phase"]
metric = ["total", "ttft"]
`,
  });
  fs.copyFileSync(path.join(repository, "results/lfm2.5-vl-3b.json"), path.join(results, "sample.json"));
  return results;
}
