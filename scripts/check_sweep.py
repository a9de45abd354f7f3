"""Run the plans of docs/sweep.md against a real llama.cpp server and a real llama-bench, and check the pages.

Usage: check_sweep.py SPEEDMATRIX

Uses the llama.cpp and the model that scripts/llama-server installs. Takes about a minute. Which setting wins depends on
the machine, so the check is that the terminal and the site agree with the figures. Exits with 1 if they do not.
"""

from __future__ import annotations

import html
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from check_llama_bench import llama_bench

MANUAL = Path(__file__).parent.parent / "docs" / "sweep.md"
# For each plan of the manual: its results, and the words in the commands of those that cannot start.
EXPECTED = [(6, ["q6_K", "-fa off -ctk q8_0"]), (8, ["-fa 0 -ctv q8_0"])]
# The widest margin within which figures tie.
TIE = 0.1


def check(speedmatrix: str, folder: Path, path: str, count: int, doomed: list[str]) -> bool:
    def run(*arguments: str) -> subprocess.CompletedProcess[str]:
        command, variables = [speedmatrix, *arguments], {**os.environ, "PATH": path}
        return subprocess.run(command, cwd=folder, env=variables, stdout=subprocess.PIPE, text=True, check=False)

    swept, again, built = run("sweep", "plan.toml"), run("sweep", "plan.toml"), run("build")
    print(swept.stdout)
    results = [json.loads(file.read_text(encoding="utf-8")) for file in folder.glob("results/*/*.json")]
    failures: list[bool] = []
    speeds: dict[tuple[str, int], float] = {}
    for result in results:
        command, cells = result["engine"]["launch_command"], result["measurements"]
        failures.append(all(cell["status"] == "failed" for cell in cells) == any(words in command for words in doomed))
    for file in folder.glob("results/*/*.json"):
        shown = json.loads(run("show", str(file), "--format", "json").stdout)
        for cell in shown["measurements"]:
            if cell["phase"] == "decode" and cell["status"] == "valid":
                speeds[shown["engine"]["launch_command"], cell["context_tokens"]] = cell["total_tok_s"]

    named = re.search(r"Best for decode.*\n  (.*)", swept.stdout)
    winner = named[1] if named else "no winner"
    best = {context: max(speed for (_, at), speed in speeds.items() if at == context) for _, context in speeds}
    pages = [html.unescape(page.read_text(encoding="utf-8")) for page in folder.glob("site/studies/*/index.html")]
    verdicts = {
        "exit 1 for the failures, and a site": (swept.returncode, built.returncode) == (1, 0),
        "a result for each setting, and none more from a second call": len(results) == count,
        "the second call ends as the first": again.stdout == swept.stdout,
        "exactly the settings that cannot start have failed": all(failures),
        "the winner is fastest": any(speeds.get((winner, at), 0) >= (1 - TIE) * top for at, top in best.items()),
        "a page has the winner's command and the failure": any(winner in page and "Failed" in page for page in pages),
    }
    for what, holds in verdicts.items():
        print(f"{'ok  ' if holds else 'MISS'}  {what}")
    return all(verdicts.values())


def main(speedmatrix: str) -> bool:
    program, _, model = map(Path, llama_bench())
    plans = re.findall(r"```toml\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    verdicts = []
    for plan, (count, doomed) in zip(plans, EXPECTED, strict=True):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            (folder / "plan.toml").write_text(plan, encoding="utf-8")
            (folder / "models").symlink_to(model.parent)
            path = f"{program.parent}{os.pathsep}{os.environ['PATH']}"
            verdicts.append(check(os.path.abspath(speedmatrix), folder, path, count, doomed))
    return all(verdicts)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    sys.exit(0 if main(sys.argv[1]) else 1)
