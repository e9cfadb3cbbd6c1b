"""Time and peak memory of one `machiyomi extract` run, as the corpus grows.

python benchmarks/extract_scale.py LOGS... [--at 6000 60000] [--jobs 2] [--out DIR]

Prints a row as the tables pass each size in --at, and one at the end. Memory is the largest
resident size so far of any one process, sampled ten times a second. --out keeps the tables.
"""

import argparse
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pyarrow.parquet as pq


def measure(logs: list[str], out: Path, jobs: int, sizes: list[int]) -> None:
    command = ["-m", "machiyomi", "extract", *logs, "--out", str(out), "--jobs", str(jobs)]
    start = time.monotonic()
    main = psutil.Popen([sys.executable, *command], stdout=sys.stderr)
    peaks: dict[int, int] = {}
    cpu: dict[int, float] = {}
    rows: dict[Path, int] = {}
    print("| Games | Seconds | CPU seconds | Main process, MB | Largest worker, MB | KB a game |")
    print("|---|---|---|---|---|---|")
    finished, shown = False, 0
    while not finished:
        time.sleep(0.1)
        with suppress(psutil.NoSuchProcess):
            for process in (main, *main.children(recursive=True)):
                peaks[process.pid] = max(peaks.get(process.pid, 0), process.memory_info().rss)
                cpu[process.pid] = sum(process.cpu_times()[:2])
        finished = main.poll() is not None
        if main.returncode:
            raise SystemExit(main.returncode)
        for shard in set(out.glob("games/*.parquet")) - rows.keys():
            rows[shard] = pq.read_metadata(shard).num_rows
        games = sum(rows.values())
        if any(shown < size <= games for size in sizes) or (finished and shown < games):
            shown = games
            worker = max((peak for pid, peak in peaks.items() if pid != main.pid), default=0)
            stored = sum(path.stat().st_size for path in out.glob("*/*.parquet"))
            print(
                f"| {games:,} | {time.monotonic() - start:.0f} | {sum(cpu.values()):.0f} "
                f"| {peaks[main.pid] / 1e6:.0f} | {worker / 1e6:.0f} "
                f"| {stored / games / 1e3:.1f} |",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", nargs="+")
    parser.add_argument("--at", type=int, nargs="*", default=[6_000, 60_000], metavar="GAMES")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    if options.out and any(options.out.glob("*")):
        parser.error("--out must be empty, or finished work would be left out of the time")
    with TemporaryDirectory() as scratch:
        measure(options.logs, options.out or Path(scratch), options.jobs, options.at)


if __name__ == "__main__":
    main()
