"""Our families as statsmodels' objects, which glmstar takes too."""

from typing import Any

from statsmodels.genmod import families

from oracle.core.problem import Problem


def family_of(problem: Problem) -> Any:
    if problem.family == "tweedie":
        return families.Tweedie(families.links.Log(), var_power=problem.power)
    return {
        "binomial": families.Binomial(),
        "poisson": families.Poisson(),
        "gamma": families.Gamma(families.links.Log()),
        "probit": families.Binomial(families.links.Probit()),
    }[problem.family]
