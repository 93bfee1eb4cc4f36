"""Time `enet-oracle lambda-max`, which is mostly reading, on files of ten million cells."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv, parquet

SHAPES = ((100_000, 100), (200, 50_000))


def write(path: Path, n: int, p: int) -> None:
    values = np.random.default_rng(0).normal(size=(p + 1, n))
    if path.suffix == ".npz":
        np.savez(path, X=values[1:].T, y=values[0])
        return
    table = pa.table(list(values), names=["y", *(f"x{j}" for j in range(p))])
    (csv.write_csv if path.suffix == ".csv" else parquet.write_table)(table, path)


def cpu_seconds(path: Path) -> float:
    before = os.times()
    subprocess.run([sys.executable, "-m", "oracle", "lambda-max", path], check=True, stdout=subprocess.DEVNULL)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def main() -> None:
    for n, p in SHAPES:
        for name in ("data.csv", "data.parquet", "data.npz"):
            with tempfile.TemporaryDirectory() as folder:
                write(path := Path(folder, name), n, p)
                print(f"{n:>7,} x {p:<7,} {path.suffix:<9} {cpu_seconds(path):5.1f} s of CPU", flush=True)


if __name__ == "__main__":
    main()
