"""Runs for the tests of reports: real ones of small solvers, and made-up ones with any mix of statuses."""

from dataclasses import replace
from functools import cache

import oracle
from oracle.properties.records import Finding, Result
from oracle.reports import Report

HOSTILE = (
    "<script>window.hit=1</script><img src=//example.invalid/x onerror=hit=1> ]]> &amp; {{7*7}} [link](//a.invalid) "
    "www.a.invalid | `a` ``` **b** \x00\x1b[2J\x9b\u202e\ud800\uffff\r '; touch hit; $(touch hit) ../..\n# é\n```\n<b>"
)


def heavy_handed(X, y, lam, alpha, family, weights):
    """Right but for lambda, which it doubles, and Poisson, which it cannot do."""
    if family == "poisson":
        raise RuntimeError("no counts")
    solution = oracle.solve(oracle.Problem(X, y, 2 * lam, alpha, family, weights=weights))
    return solution.coef, solution.intercept


@cache
def failing_run():
    select = ["optimal/gaussian/basic+mixed", "optimal/poisson/basic+lasso", "sweep/gaussian/basic+lasso"]
    select += [f"optimal/gaussian/basic+lasso+{option}" for option in ("weights", "offset", "huge-lambda")]
    report = oracle.certify(heavy_handed, select=select, isolate=False)
    return replace(report, solver="heavy", version="2.0", target=("report_samples:heavy_handed",))


def hostile_run():
    """A real run with hostile text in every place that holds text."""

    def spoil(result):
        evidence = {**result.evidence, "output": HOSTILE, "diagnosis": [HOSTILE]}
        texts = dict.fromkeys(("message", "cause", "kind", "family"), HOSTILE)
        return replace(result, id=HOSTILE + result.id, features=(HOSTILE,), evidence=evidence, **texts)

    run = failing_run()
    results = tuple(map(spoil, run.results))
    return Report(
        HOSTILE,
        results,
        findings=tuple(Finding(HOSTILE, tuple(HOSTILE + i for i in f.ids), spoil(f.smallest)) for f in run.findings),
        target=("--command", HOSTILE),
        settings={HOSTILE: HOSTILE},
        environment={HOSTILE: HOSTILE},
        expected_failures={result.id: HOSTILE for result in results[:2]},
        **dict.fromkeys(("version", "suite_version", "selection", "stopped", "date"), HOSTILE),
    )


def results(count, status="pass", family="gaussian", **fields):
    return tuple(Result(f"{status}/{family}/{i}", status, "optimal", family, **fields) for i in range(count))


def run_of(statuses, **fields):
    """A selection with this status for each id."""
    made = tuple(Result(name, status, "optimal", "gaussian") for name, status in statuses.items())
    return Report("solver", made, **{"selection": "some"} | fields)
