"""What R's glmnet and glmstar share, as they share their core."""

from oracle.adapters.case import Case, decline
from oracle.conventions import glmnet
from oracle.core.arithmetic import Array

OPTIONS = (
    *("alpha", "weights", "offset", "intercept", "standardize", "penalty_factor", "lower", "upper"),
    *("power", "grouped", "strata", "ties"),
)


def penalty(case: Case) -> tuple[float, float, Array]:
    """Their lambda for each unit of ours, their alpha and their penalty factors."""
    obstacle = glmnet.obstacle(case.problem)
    decline(obstacle is not None, str(obstacle))
    decline(not case.problem.sample.moments.variance.any(), "it needs a column that varies")
    decline(case.problem.family == "mgaussian" and not case.problem.grouped, "it penalises responses only as a group")
    return glmnet.penalty(case.problem.replace(lam=1.0))


def require_exact_grid(case: Case) -> None:
    """Its manual says where its grid starts by a rule of thumb."""
    gain, alpha, _ = penalty(case)
    decline(alpha < 0.001 or gain == 0, "its grid is not meant to start at lambda_max when alpha is under 0.001")
