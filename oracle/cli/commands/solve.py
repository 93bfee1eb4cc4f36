"""`enet-oracle solve`: the optimum for a data file."""

import argparse
from pathlib import Path

from oracle.cli import data_options
from oracle.cli.delivery import require_output
from oracle.core.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    data_options.add_lambda(parser, "the strength of the penalty", required=True)
    parser.add_argument("--out", type=Path, metavar="FILE", help="write the coefficients in full, as CSV")
    parser.add_argument("--all", action="store_true", help="show every coefficient, however many")
    data_options.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from oracle import fast
    from oracle.cli import data_output as output

    require_output(args.out, "--out", [args.data], ".csv", ".txt")
    lambdas = data_options.numbers(args, "lam") or []
    if len(lambdas) != 1:
        raise InputError(f"solve takes one lambda, but --lam has {len(lambdas)}: use the path command for several")
    model = data_options.load(args)
    solution = fast.solve(model.at(lambdas[0]))
    terms = model.terms(solution.coef, solution.intercept)
    saved = output.save_fits(args.out, model, lambdas, [terms])
    if args.json:
        output.show_json(model, output.fit_record(model, lambdas[0], solution))
        return 0
    coefficients = output.terms_table(model, [("optimum", terms)], abs(terms), "the largest", args.all)
    non_zero = f"{(terms[1:] != 0).sum():,} of {terms[1:].size:,} coefficients non-zero"
    output.show(output.heading(model, lambdas), coefficients, f"objective {solution.objective:.15g}, {non_zero}", saved)
    return 0
