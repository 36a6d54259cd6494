"""A long campaign on the correct gateway with each engine, at once: its findings and its memory."""

import contextlib
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from peers import measure

MOST_MEGABYTES = 200
MOST_GROWTH = 1.1
SAMPLE_SECONDS = 1


def megabytes(pid: int) -> float:
    """Of a process and its descendants, with each shared page counted once."""
    total = 0.0
    with contextlib.suppress(OSError):  # It may end at any moment.
        share = re.search(r"^Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.M)
        total += int(share[1]) / 1024 if share else 0
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(megabytes(int(child)) for child in children.read_text().split())
    return total


def main() -> int:
    options = measure.options(__doc__, 600, "the length of the campaigns")
    seconds, engines = options.seconds, measure.chosen(("libfuzzer", "afl"), options.only)
    if seconds < 20 * SAMPLE_SECONDS:
        raise SystemExit(f"--seconds must be at least {20 * SAMPLE_SECONDS}, to show any growth")
    samples: dict[str, list[float]] = {engine: [] for engine in engines}
    with tempfile.TemporaryDirectory() as folder:
        processes = {}
        for engine in engines:
            words = ["fuzz", "gateway", "--engine", engine, "--jobs", "1", "--time", str(seconds)]
            words += ["--corpus", engine, "--format", "json", "--output", f"{engine}.json"]
            processes[engine] = subprocess.Popen(
                [measure.GRANTFENCE, *words], cwd=folder, stdout=subprocess.DEVNULL
            )
        while all(process.poll() is None for process in processes.values()):
            for engine, process in processes.items():
                samples[engine].append(megabytes(process.pid))
            time.sleep(SAMPLE_SECONDS)
        statuses = {engine: process.wait() for engine, process in processes.items()}
        reports = {e: json.loads(Path(folder, f"{e}.json").read_text()) for e in engines}

    targets = []
    measure.header("engine", "scenarios", "findings", "peak MB, second tenth", "last tenth")
    for engine, report in reports.items():
        tenth = len(samples[engine]) // 10
        early, late = max(samples[engine][tenth : 2 * tenth]), max(samples[engine][-tenth:])
        alarms = report["findings"] + report["unconfirmed"]
        measure.row(
            engine, f"{report['stats']['scenarios']:,}", len(alarms), round(early), round(late)
        )
        for alarm in alarms:
            print(alarm["message"])
        targets += [
            (f"{engine}: no finding and no error", not alarms and statuses[engine] == 0),
            (f"{engine}: memory is flat", late <= early * MOST_GROWTH),
            (
                f"{engine}: it stays under {MOST_MEGABYTES} MB",
                max(samples[engine]) < MOST_MEGABYTES,
            ),
        ]
    return measure.conclude(targets)


if __name__ == "__main__":
    sys.exit(main())
