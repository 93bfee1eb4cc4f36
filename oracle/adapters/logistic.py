"""scikit-learn's LogisticRegression, whichever of its solvers is chosen."""

from typing import Any

from sklearn.linear_model import LogisticRegression

from oracle.adapters.case import Case, decline


def estimator(case: Case, solver: str, settings: dict[str, Any]) -> Any:
    case.require_labels()
    decline(case.problem.coef_shape[1:] == (2,), "it fits two classes as binomial")
    model = LogisticRegression(solver=solver, fit_intercept=case.problem.intercept, random_state=0, **settings)
    if (
        getattr(model, "penalty", "deprecated") != "deprecated"
    ):  # Before 1.8, l1_ratio counts only under penalty="elasticnet".
        penalty = {0: "l2", 1: "l1"}.get(model.l1_ratio, "elasticnet")
        model.set_params(penalty=penalty, l1_ratio=model.l1_ratio if penalty == "elasticnet" else None)
    return model


def probabilities(model: Any, case: Case) -> Any:
    by_class = model.predict_proba(case.X)
    return by_class[:, 1] if case.problem.family == "binomial" else by_class
