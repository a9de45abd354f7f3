import fs from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";

/** The Chromium named by CHROMIUM, or the one on the PATH. */
export function executable() {
  const candidates = process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, "chromium"));
  return process.env.CHROMIUM ?? candidates.find(fs.existsSync);
}

export function launch() {
  return chromium.launch({ executablePath: executable() });
}
