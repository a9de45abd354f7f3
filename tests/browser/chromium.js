import fs from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";

/** Starts the Chromium named by CHROMIUM, or the one on the PATH. */
export function launch() {
  const candidates = process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, "chromium"));
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? candidates.find(fs.existsSync) });
}
