"""Measure a real llama.cpp server, and hold the result to the server's own timings.

Usage: check_llama_cpp.py SPEEDMATRIX

Starts scripts/llama-server, and runs speedmatrix through a relay that keeps the timings which llama.cpp attaches to
each token. speedmatrix reads the counts in them but never the milliseconds, so the two clocks are independent.
Takes about two minutes once the server is installed. Exits with 1 if a speed is more than 5% off.
"""

import asyncio
import contextlib
import csv
import itertools
import json
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

TOLERANCE = 0.05
# Too short for a reply to count as a loop, so no cell is measured twice.
MAX_TOKENS = 160
MATRIX = ["--contexts", "256,512", "--concurrency", "1,2,4", "--duration", "6", "--max-tokens", str(MAX_TOKENS)]
CELLS = 8
# Includes installing the server and converting the model.
START_SECONDS = 900

Json = dict[str, Any]


@dataclass
class Exchange:
    """One chat request, and llama.cpp's timings for it with the moment at which each passed the relay."""

    max_tokens: int
    timings: list[tuple[float, Json]] = field(default_factory=list)


@dataclass
class Relay:
    server_port: int
    exchanges: list[Exchange] = field(default_factory=list)

    async def serve(self, client_in: asyncio.StreamReader, client_out: asyncio.StreamWriter) -> None:
        server_in, server_out = await asyncio.open_connection("127.0.0.1", self.server_port)
        on_this_connection: list[Exchange] = []

        async def requests() -> None:
            async for match in forward(client_in, server_out, rb'"max_tokens":(\d+)\D'):
                on_this_connection.append(Exchange(int(match)))
                self.exchanges.append(on_this_connection[-1])

        async def replies() -> None:
            async for match in forward(server_in, client_out, rb'"timings":(\{[^}]*\})'):
                on_this_connection[-1].timings.append((time.monotonic(), json.loads(match)))

        # Connections that are still open when the run ends are cancelled.
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.gather(requests(), replies())


async def forward(source: asyncio.StreamReader, sink: asyncio.StreamWriter, pattern: bytes) -> AsyncIterator[bytes]:
    """Pass bytes on at once, and yield the group of each match among them."""
    unmatched = b""
    with contextlib.closing(sink), contextlib.suppress(ConnectionError):
        while data := await source.read(65536):
            sink.write(data)
            unmatched += data
            while match := re.search(pattern, unmatched):
                unmatched = unmatched[match.end() :]
                yield match[1]


@contextlib.contextmanager
def llama_server(log: Path) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port: int = probe.getsockname()[1]
    with log.open("wb") as output:
        command = [str(Path(__file__).with_name("llama-server")), "--port", str(port)]
        server = subprocess.Popen(command, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not is_ready(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise SystemExit(f"llama-server did not start:\n{log.read_text(errors='replace')}")
            time.sleep(0.2)
        yield port
    finally:
        server.kill()
        server.wait()


def is_ready(port: int) -> bool:
    try:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://127.0.0.1:{port}/health", timeout=5)
    except OSError:
        return False
    return True


async def measure(speedmatrix: str, server_port: int, out: Path) -> list[Exchange]:
    relay = Relay(server_port)
    async with await asyncio.start_server(relay.serve, "127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
        run = await asyncio.create_subprocess_exec(speedmatrix, "run", "--url", url, "--out", out, *MATRIX)
        if await run.wait() != 0:
            raise SystemExit("speedmatrix run failed")
    # A request sent on a connection that llama.cpp had just closed was sent again.
    return [exchange for exchange in relay.exchanges if exchange.timings]


def prefill_speed(samples: list[Exchange]) -> float:
    return statistics.median(float(sample.timings[-1][1]["prompt_per_second"]) for sample in samples)


def decode_speed(requests: list[Exchange], records: Json) -> float:
    """The median speed of the requests during the cell's window, by llama.cpp's count and clock, without slivers."""
    first_token = min(request["progress"][0][0] for request in records["requests"] if request.get("progress"))
    cell_began = min(request.timings[0][0] for request in requests) - first_token
    start, end = records["window"]["start_s"], records["window"]["end_s"]
    stretches = []
    for request in requests:
        if inside := [timings for at, timings in request.timings if start < at - cell_began <= end]:
            stretches.append([inside[-1][key] - inside[0][key] for key in ("predicted_n", "predicted_ms")])
    longest = max(ms for _, ms in stretches)
    return float(statistics.median(1000 * tokens / ms for tokens, ms in stretches if ms >= longest / 10))


def server_speeds(cells: list[Json], exchanges: list[Exchange]) -> Iterator[float]:
    """One for each cell. Prefill samples ask for one token, and warm-up requests separate the decode cells."""
    prefills = [len(cell["records"]["requests"]) for cell in cells if cell["phase"] == "prefill"]
    samples = iter([exchange for exchange in exchanges if exchange.max_tokens == 1][-sum(prefills) :])
    by_length = itertools.groupby(exchanges, lambda exchange: exchange.max_tokens)
    decodes = (list(requests) for max_tokens, requests in by_length if max_tokens == MAX_TOKENS)
    for cell in cells:
        if cell["phase"] == "prefill":
            yield prefill_speed(list(itertools.islice(samples, len(cell["records"]["requests"]))))
        else:
            yield decode_speed(next(decodes), cell["records"])


def check(speedmatrix: str, folder: Path) -> bool:
    out = folder / "run.json"
    with llama_server(folder / "server.log") as port:
        exchanges = asyncio.run(measure(speedmatrix, port, out))
    result = json.loads(out.read_text(encoding="utf-8"))
    table = subprocess.check_output([speedmatrix, "show", str(out), "--format", "csv"], encoding="utf-8")
    rows = {
        (row["phase"], int(row["context_tokens"]), int(row["concurrency"])): row
        for row in csv.DictReader(table.splitlines())
    }
    if result["engine"].get("name") != "llama.cpp" or [row["status"] for row in rows.values()] != ["valid"] * CELLS:
        raise SystemExit(f"expected {CELLS} valid cells from llama.cpp:\n{table}")

    print(f"\nphase    context  requests  speedmatrix  llama.cpp  off by (at most {TOLERANCE:.0%})")
    agrees = True
    for cell, theirs in zip(result["measurements"], server_speeds(result["measurements"], exchanges), strict=True):
        phase, context, requests = cell["phase"], cell["context_tokens"], cell["concurrency"]
        ours = float(rows[phase, context, requests]["total_tok_s" if phase == "prefill" else "per_request_tok_s"])
        error = ours / theirs - 1
        agrees &= abs(error) <= TOLERANCE
        verdict = "ok" if abs(error) <= TOLERANCE else "MISS"
        print(f"{phase:<8}{context:>8}{requests:>10}{ours:>13.2f}{theirs:>11.2f}{error:>+8.2%}  {verdict}")
    return agrees


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if check(sys.argv[1], Path(scratch)) else 1)
