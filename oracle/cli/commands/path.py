"""`enet-oracle path`: the optimum for a data file at each of many lambdas."""

import argparse
from pathlib import Path

from oracle.cli import data_options
from oracle.cli.delivery import require_output
from oracle.core.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    data_options.add_lambda(parser, "the lambdas, separated by commas or in a file (default: a grid from lambda_max)")
    parser.add_argument("--nlambda", type=int, metavar="N", help="the size of that grid (default: 100)")
    parser.add_argument(
        "--lambda-min-ratio", type=float, metavar="R", help="where it ends (default: 1e-4, or 0.01 if n < p)"
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="write the coefficients in full, as CSV")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the path, as SVG")
    data_options.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    import numpy as np

    from oracle import fast
    from oracle.cli import data_output as output
    from oracle.files.names import listing
    from oracle.writing.text import table

    require_output(args.out, "--out", [args.data], ".csv", ".txt")
    require_output(args.plot, "--plot", [args.data], ".svg")
    if args.lam is not None and (args.nlambda, args.lambda_min_ratio) != (None, None):
        raise InputError("--lam gives the lambdas, so --nlambda and --lambda-min-ratio cannot be used with it")
    model = data_options.load(args)
    count = 100 if args.nlambda is None else args.nlambda
    lambdas = data_options.numbers(args, "lam") or model.grid(count, args.lambda_min_ratio)
    solutions = fast.path(model.unit, [model.at(lam).lam for lam in lambdas])
    fits = [model.terms(solution.coef, solution.intercept) for solution in solutions]
    saved = [output.save_fits(args.out, model, lambdas, fits), output.save_plot(args.plot, model, lambdas, fits)]
    if args.json:
        records = [output.fit_record(model, lam, solution) for lam, solution in zip(lambdas, solutions, strict=True)]
        output.show_json(model, {"fits": records})
        return 0
    names = model.data.names("X")
    rows, before = [("lambda", "non-zero", "objective", "enters (+) or leaves (-)")], np.zeros(len(names), bool)
    for lam, terms, solution in zip(lambdas, fits, solutions, strict=True):
        active = np.count_nonzero(terms[1:].reshape(len(names), -1), axis=1) > 0
        changes = [("+" if active[j] else "-") + names[j] for j in np.flatnonzero(active != before)]
        rows.append((f"{lam:.8g}", str(active.sum()), f"{solution.objective:.10g}", listing(changes)))
        before = active
    advice = "--out FILE.csv saves the coefficients, and --plot FILE.svg draws them."
    output.show(output.heading(model, lambdas), table(rows, left=0), "\n".join(filter(None, saved)) or advice)
    return 0
