"""The cost of `check` on large data, against one gradient, in memory and out of core.

python benchmarks/scale.py [--out-of-core]
"""

import argparse
import time
import timeit
import tracemalloc

import numpy as np
from scipy import sparse

import oracle

SHAPES = [  # Rows, columns, share stored, family, standardize.
    (10_000, 1_000, 1, "gaussian", False),
    (100_000, 1_000, 1, "gaussian", False),
    (1_000, 10_000, 1, "gaussian", False),
    (1_000, 100_000, 1, "gaussian", False),
    (10_000, 1_000, 1, "binomial", True),
    (100_000, 100, 1, "gaussian", False),
    (50_000, 20_000, 0.01, "gaussian", True),
    (500_000, 20_000, 0.01, "gaussian", True),
]
WORKER_MEMORY = 400 * 2**20


def response(X, family, rng):
    signal = np.asarray(X[:, :10] @ np.ones(10))
    noisy = signal + rng.normal(size=len(signal)) * signal.std()
    return noisy if family == "gaussian" else 1.0 * (noisy > 0)


def sparse_design(n, p, share, rng):
    count = int(n * share)
    rows = rng.integers(n // count, size=(p, count), dtype=np.int32) + np.arange(count, dtype=np.int32) * (n // count)
    return sparse.csc_array(
        (rng.normal(size=p * count), rows.ravel(), np.arange(p + 1, dtype=np.int32) * count), (n, p)
    )


def fastest(function):
    return min(timeit.repeat(function, number=1, repeat=7))


def peak_bytes(function):
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def in_memory_row(n, p, share, family, standardize):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, p)) if share == 1 else sparse_design(n, p, share, rng)
    y, options = response(X, family, rng), {"family": family, "standardize": standardize}
    lam = 0.5 * oracle.lambda_max(oracle.Problem(X, y, 1, **options))
    fit = oracle.solve(oracle.Problem(X, y, lam, **options))

    def judge(factor, expected):
        verdict = oracle.check(oracle.Problem(X, y, lam, **options), factor * fit.coef, fit.intercept)
        assert verdict.status == expected, verdict

    gradient = fastest(lambda: X.T @ (X @ fit.coef - y))
    right, wrong = fastest(lambda: judge(1, "pass")), fastest(lambda: judge(0.9, "fail"))
    memory = peak_bytes(lambda: judge(1, "pass")) / (X.nbytes if share == 1 else X.data.nbytes + X.indices.nbytes)
    name = f"{n:,} x {p:,}{', 1% stored' * (share < 1)}, {family}{', standardized' * standardize}"
    ratios = f"{right / gradient:.1f}x | {wrong / gradient:.1f}x"
    return f"| {name} | {np.count_nonzero(fit.coef)} | {right * 1e3:.0f} ms | {ratios} | {memory:.0%} |"


def out_of_core():
    import dask.array as da
    from distributed import Client, LocalCluster

    rng = np.random.default_rng(0)
    X = da.random.default_rng(0).standard_normal((200_000, 2_500), chunks=(1_000, 2_500))
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, memory_limit=WORKER_MEMORY, host="127.0.0.1",
                           dashboard_address="127.0.0.1:0")  # fmt: skip
    with cluster, Client(cluster) as client:
        y = response(X, "gaussian", rng)
        one_pass = timeit.timeit(lambda: (X.T @ y).compute(), number=1)
        print(f"X is {X.nbytes / (2 * WORKER_MEMORY):.1f} times both workers' memory; X.T @ y takes {one_pass:.1f} s")

        def timed(name, function):
            start = time.perf_counter()
            result = function()
            print(f"| {name} | {time.perf_counter() - start:.1f} s |", flush=True)
            return result

        workers = client.run(id, None).keys()
        problem = timed("`Problem`", lambda: oracle.Problem(X, y, 1))
        problem = problem.replace(lam=timed("`lambda_max`", lambda: oracle.lambda_max(problem)) / 2)
        fit = timed("`solve`", lambda: oracle.solve(problem))
        assert timed("`check`, right answer", lambda: oracle.check(problem, fit.coef, fit.intercept))
        assert (
            timed("`check`, wrong answer", lambda: oracle.check(problem, 0.9 * fit.coef, fit.intercept)).status
            == "fail"
        )
        assert client.run(id, None).keys() == workers, "a worker ran out of memory and was restarted"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out-of-core", action="store_true")
    if parser.parse_args().out_of_core:
        out_of_core()
    else:
        print("| X | non-zeros | right answer | in gradients | wrong answer | extra memory / X |\n" + "|---" * 6 + "|")
        for shape in SHAPES:
            print(in_memory_row(*shape), flush=True)
