"""The options that check, solve, lambda-max and path share, and the Model that they describe."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from oracle.files.model import Model
    from oracle.files.table import Dialect

FAMILIES = "gaussian (default), binomial, poisson, gamma, tweedie, probit, multinomial, mgaussian or cox"
PASSED_ON = ("family", "alpha", "intercept", "standardize", "power", "grouped", "ties", "standardize_response")
PER_PREDICTOR = {"penalty_factor": 1.0, "lower": float("-inf"), "upper": float("inf")}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="a CSV, TSV, Parquet, .npz or svmlight file")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    _add_columns(parser.add_argument_group("columns", "Separate several names with commas, or repeat the option."))
    _add_problem(parser.add_argument_group("the problem"))
    _add_form(parser.add_argument_group("the form of the file"))


def add_lambda(parser: argparse.ArgumentParser, help: str, required: bool = False) -> None:
    parser.add_argument("--lam", "--lambda", "--lambdas", metavar="LAMBDA", required=required, help=help)


def _add_columns(group: Any) -> None:
    for names, meaning in {
        ("--response",): "the response (default: y); for cox TIME,STATUS or START,STOP,STATUS; several for mgaussian",
        ("--weights",): "the weights of the rows",
        ("--offset",): "the offset; one column for each class or response",
        ("--strata",): "the strata of a Cox model",
        ("--predictors",): "the predictors, in this order (default: every column that has no other role)",
        ("--ignore", "--drop"): "columns to leave out",
        ("--keep",): "columns to use as predictors although they look like identifiers",
    }.items():
        group.add_argument(*names, action="append", default=[], metavar="COLUMN", help=meaning)
    group.add_argument("--positive", metavar="LABEL", help="which of two labels is 1 (default: the later in order)")


def _add_problem(group: Any) -> None:
    switch = argparse.BooleanOptionalAction
    each = "one number, one for each predictor, NAME=VALUE pairs, or a file"
    group.add_argument("--family", help=FAMILIES)
    group.add_argument("--alpha", "--l1-ratio", type=float, help="the lasso's share of the penalty (default: 1)")
    group.add_argument("--convention", metavar="NAME", help="read the settings as glmnet, sklearn, glum... means them")
    group.add_argument("--intercept", action=switch, help="fit an intercept (default: yes)")
    group.add_argument("--standardize", action=switch, help="penalise standardised columns (default: only in glmnet)")
    group.add_argument("--penalty-factor", action="append", metavar="VALUES", help=each)
    group.add_argument("--lower", action="append", metavar="VALUES", help="lower bounds, in the same forms")
    group.add_argument("--upper", action="append", metavar="VALUES", help="upper bounds, in the same forms")
    group.add_argument("--power", type=float, help="tweedie's power (default: 1.5)")
    group.add_argument("--grouped", action=switch, help="penalise each predictor's coefficients as a group")
    group.add_argument("--response-scale", metavar="VALUES", help="the scale of each mgaussian response")
    group.add_argument("--standardize-response", action="store_const", const=True, help="as in glmnet's mgaussian")
    group.add_argument("--ties", choices=("breslow", "efron"), help="how cox treats ties (default: breslow)")


def _add_form(group: Any) -> None:
    group.add_argument("--format", choices=("csv", "parquet", "npz", "svmlight"), help="default: by the extension")
    group.add_argument("--encoding", default="utf-8-sig", help="of the text files (default: UTF-8)")
    group.add_argument("--decimal", choices=(",", "."), metavar="MARK", help="the decimal mark, if 1,234 is unclear")
    group.add_argument("--header", action=argparse.BooleanOptionalAction, help="whether the first row holds names")
    group.add_argument("--features", type=int, metavar="N", help="svmlight: the number of columns")
    group.add_argument("--index-base", type=int, choices=(0, 1), help="svmlight: the first index")


def dialect(args: argparse.Namespace) -> "Dialect":
    from oracle.files.table import Dialect

    return Dialect(args.format, args.encoding, args.decimal, args.header, args.features, args.index_base)


def numbers(args: argparse.Namespace, name: str) -> list[float] | None:
    """The values of an option that takes numbers or a file of them, if it was given."""
    from oracle.files.values import read_numbers

    text = getattr(args, name)
    return None if text is None else read_numbers(_option(name), text, dialect(args))


def load(args: argparse.Namespace) -> "Model":
    from dataclasses import fields

    from oracle.files.data import Roles, select
    from oracle.files.formats import read_table
    from oracle.files.model import Model, family_name
    from oracle.files.values import per_predictor

    family = family_name(args.family or "gaussian", args.convention)
    roles = Roles(**{role.name: getattr(args, role.name) for role in fields(Roles)})
    data = select(read_table(args.data, dialect(args)), roles, family)
    options = {name: getattr(args, name) for name in PASSED_ON} | {"response_scale": numbers(args, "response_scale")}
    for name, default in PER_PREDICTOR.items():
        if texts := getattr(args, name):
            options[name] = per_predictor(_option(name), texts, default, data.predictors, dialect(args))
    return Model(data, {name: value for name, value in options.items() if value is not None}, args.convention)


def _option(name: str) -> str:
    return "--" + name.replace("_", "-")
