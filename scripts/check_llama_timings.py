"""Run a real llama-completion and llama-server, and check what speedmatrix reads in their timing lines.

Usage: check_llama_timings.py SPEEDMATRIX

The server's log must give the timings that the server returned with each reply. Uses the llama.cpp and the model that
scripts/llama-server installs, and takes about half a minute. Exits with 1 if a figure differs.
"""

from __future__ import annotations

import csv
import json
import re
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

from check_llama_bench import llama_bench

PROMPT = "The river bends twice before it reaches the old mill. " * 12
# Phase, context and speed.
Cell = tuple[str, int, float]
LOOPBACK = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def cells(speedmatrix: str, path: Path) -> list[Cell]:
    table = subprocess.check_output([speedmatrix, "show", path, "--format", "csv"], encoding="utf-8")
    rows = csv.DictReader(table.splitlines())
    return sorted((row["phase"], int(row["context_tokens"]), float(row["total_tok_s"])) for row in rows)


def agree(name: str, ours: list[Cell], expected: list[Cell]) -> bool:
    """To the two decimals that the log prints."""
    verdict = len(ours) == len(expected) and all(
        own[:2] == other[:2] and abs(own[2] - other[2]) <= 0.0051 for own, other in zip(ours, sorted(expected))
    )
    print(f"{name}: {'ok' if verdict else 'MISS'}\n  read     {ours}\n  expected {sorted(expected)}")
    return verdict


def complete(log: Path) -> list[Cell]:
    """The figures as the last two brackets of the timing lines give them."""
    bench, *model = llama_bench()
    command = [str(Path(bench).with_name("llama-completion")), *model, "-p", PROMPT, "-n", "24", "-t", "1", "-c", "512"]
    with log.open("wb") as out:
        flags = ["-no-cnv", "--ignore-eos", "--perf", "--offline"]
        subprocess.run([*command, *flags], stdin=subprocess.DEVNULL, stdout=out, stderr=out, check=True)
    prompt, output = re.findall(r"eval time .*/ *(\d+) .* ([\d.]+) tokens per second", log.read_text(errors="replace"))
    return [("prefill", int(prompt[0]), float(prompt[1])), ("decode", int(prompt[0]), float(output[1]))]


def wait_for(url: str, server: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        try:
            LOOPBACK.open(f"{url}/health", timeout=5).close()
            return
        except OSError:
            time.sleep(0.2)
    raise SystemExit("llama-server did not start")


def serve(log: Path) -> list[Cell]:
    """The second prompt begins with the first, so only its end is computed."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    url, expected = f"http://127.0.0.1:{port}", []
    command = [str(Path(__file__).with_name("llama-server")), "--port", str(port)]
    with log.open("wb") as out, subprocess.Popen(command, stdout=out, stderr=out) as server:
        try:
            wait_for(url, server)
            for prompt in (PROMPT, PROMPT * 2):
                body = json.dumps({"prompt": prompt, "n_predict": 24, "ignore_eos": True, "id_slot": 0}).encode()
                with LOOPBACK.open(f"{url}/completion", body, timeout=120) as reply:
                    timings = json.load(reply)["timings"]
                context = timings["cache_n"] + timings["prompt_n"]
                expected.append(("prefill", context, timings["prompt_per_second"]))
                expected.append(("decode", context, timings["predicted_per_second"]))
        finally:
            server.terminate()
    if not timings["cache_n"]:
        raise SystemExit("the second prompt was not found in the cache")
    return expected


def main(speedmatrix: str) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        completed, served = complete(folder / "completion.log"), serve(folder / "server.log")
        return all(
            [
                agree("llama-completion", cells(speedmatrix, folder / "completion.log"), completed),
                agree("llama-server", cells(speedmatrix, folder / "server.log"), served),
                agree("a folder, which leaves the server's log out", cells(speedmatrix, folder), completed),
            ]
        )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    sys.exit(0 if main(sys.argv[1]) else 1)
