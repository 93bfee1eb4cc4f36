"""`enet-oracle lambda-max`: the smallest lambda at which every penalised coefficient is 0."""

import argparse
import math

from oracle.cli import data_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    data_options.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from oracle.cli import data_output as output

    model = data_options.load(args)
    first, threshold = model.first_lambda(), model.threshold()
    if args.json:
        output.show_json(model, {"lambda_max": first, "true_threshold": threshold})
        return 0
    lines = [f"lambda_max = {first!r}"]
    if not math.isclose(first, threshold, rel_tol=1e-9):
        lines.append(f"That is where {model.convention} starts its path. The true threshold is {threshold!r}.")
    elif model.inverse:
        lines.append("That is a value of C: the fit is null at and below it.")
    elif threshold == math.inf:
        lines.append("No finite lambda makes the fit null, as under a pure ridge penalty.")
    output.show(output.heading(model), "\n".join(lines))
    return 0
