"""`enet-oracle check`: prove whether the coefficients in some files are optimal for a data file, and say why not."""

import argparse
from pathlib import Path

from oracle.cli import data_options
from oracle.cli.delivery import require_output
from oracle.core.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--coef", type=Path, nargs="+", action="extend", required=True, metavar="FILE", help="fits or paths to judge"
    )
    data_options.add_lambda(parser, "lambda, or a path's, separated by commas or in a file (default: as in --coef)")
    parser.add_argument("--tol", type=float, default=1e-8, help="the excess that is allowed (default: 1e-8)")
    parser.add_argument("--all", action="store_true", help="show every coefficient, however many")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw one file's path over the true one, as SVG")
    group = parser.add_argument_group("the coefficients")
    group.add_argument("--column", metavar="NAME", help="judge only this one of a file's fits")
    group.add_argument("--intercept-value", metavar="VALUE", help="for a file that has none (default: the best one)")
    group.add_argument("--intercept-last", action="store_true", help="an unnamed intercept comes last, not first")
    group.add_argument("--omitted-zero", action="store_true", help="a predictor that a file does not name has 0")
    data_options.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from oracle.cli import data_output as output
    from oracle.cli import rulings as wording
    from oracle.core import inputs
    from oracle.files.coefficients import Reading, read_fits
    from oracle.files.judging import judge_fits
    from oracle.files.submission import submit

    inputs.scalar("--tol", args.tol)
    require_output(args.plot, "--plot", [args.data, *args.coef], ".svg")
    if args.plot and len(args.coef) > 1:
        raise InputError("--plot draws the path of one file, but there are several")
    model = data_options.load(args)
    reading = Reading(data_options.dialect(args), args.column, args.intercept_last, args.omitted_zero)
    lambdas, intercept = data_options.numbers(args, "lam"), data_options.numbers(args, "intercept_value")
    submissions = [submit(*read_fits(path, model.data, reading), model, lambdas, intercept) for path in args.coef]
    by_file = [judge_fits(model, submission.fits, args.tol) for submission in submissions]
    rulings = [ruling for file in by_file for ruling in file]
    lambdas = [ruling.lam for ruling in rulings]
    optima, given = [ruling.optimum for ruling in rulings], [ruling.terms for ruling in rulings]
    saved = output.save_plot(args.plot, model, lambdas, optima, given)
    if args.json:
        output.show_json(model, wording.record(model, submissions, rulings))
    else:
        read = [output.entry("coef", submission.source, submission.notes) for submission in submissions]
        output.show("\n".join([output.heading(model, lambdas), *read]), *wording.text(model, by_file, args.all), saved)
    return 0 if all(ruling.verdict for ruling in rulings) else 1
