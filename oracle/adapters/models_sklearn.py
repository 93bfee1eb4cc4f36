"""Read the estimators of scikit-learn, and those of celer, which copy them."""

import inspect
from typing import Any

import numpy as np

from oracle.adapters.models_reading import Data, Reader, Reading, chosen, kind_of, reading, sign_bound, tweedie_family
from oracle.conventions import convention
from oracle.conventions.intercept import answer_for, penalise_intercept
from oracle.core.errors import InputError
from oracle.core.problem import Problem


def least_squares(model: Any, data: Data) -> Reading:
    """Several responses are fitted apart, except by the multi-task estimators."""
    data = data.flattened()
    strength, mixing = _one_value("alpha", chosen(model, "alpha", 0.0)), chosen(model, "l1_ratio", 1.0)
    options = {"lower": sign_bound(model), "penalty_factor": getattr(model, "weights", None)}
    if np.ndim(data.y) == 2:
        options["grouped"] = "MultiTask" in kind_of(model)
    family = "mgaussian" if np.ndim(data.y) == 2 else "gaussian"
    return reading(data.problem(strength, mixing, family, intercept=model.fit_intercept, **options), model)


def ridge(model: Any, data: Data) -> Reading:
    """Ridge sums its loss, where the others average theirs."""
    stated, coef, intercept = least_squares(model, data)
    return Reading(stated.replace(lam=stated.lam / stated.weights.sum(), alpha=0.0), coef, intercept)


def glm(model: Any, data: Data) -> Reading:
    power = {"PoissonRegressor": 1, "GammaRegressor": 2}.get(type(model).__name__) or model.power
    link = getattr(model, "link", "auto")
    family = tweedie_family(power, link if link != "auto" else "log" if power > 0 else "identity")
    mixing = getattr(model, "l1_ratio", 0.0)  # Since 1.10.
    return reading(data.flattened().problem(model.alpha, mixing, **family, intercept=model.fit_intercept), model)


def logistic(model: Any, data: Data) -> Reading:
    if not getattr(model, "refit", True):
        raise InputError("refit is False, so the coefficients are an average over folds, which solves no one problem")
    family, C = _logistic_family(model), _inverse_strength(model)
    coded = data.coded(model.classes_)
    stated = coded.problem(0.0, _logistic_mixing(model), family, intercept=model.fit_intercept)
    if getattr(model, "class_weight", None) is not None:
        stated = stated.replace(weights=stated.weights * _class_weights(model, coded, stated)[coded.y])
    penalised = np.isfinite(C) and getattr(model, "penalty", "deprecated") is not None
    read = reading(convention("sklearn").solved(stated.replace(lam=C)) if penalised else stated, model)
    return _as_liblinear(read, model.intercept_scaling) if model.solver == "liblinear" and stated.intercept else read


def _inverse_strength(model: Any) -> float:
    """C. Since 1.10 the setting is alpha = 1 / C, unless the user still gives C."""
    if hasattr(model, "alpha_") or getattr(model, "C", None) == "deprecated":
        alpha = _one_value("alpha", chosen(model, "alpha"))
        return 1 / alpha if alpha else np.inf
    return _one_value("C", chosen(model, "C"))


def _as_liblinear(read: Reading, scaling: float | str) -> Reading:
    """liblinear penalises intercept / scaling like any coefficient."""
    problem, coef, intercept = read
    factor = (1.0 if scaling == "deprecated" else float(scaling)) ** (-1.0 if problem.alpha == 1 else -2.0)
    problem = penalise_intercept(problem).replace(penalty_factor=np.append(problem.penalty_factor, factor))
    return Reading(problem, *answer_for(problem, coef, intercept))


def _logistic_family(model: Any) -> str:
    scheme = getattr(model, "multi_class", "auto")  # Gone since 1.8.
    if len(model.classes_) == 2 and scheme == "multinomial":
        raise InputError("multi_class is 'multinomial' with two classes, which check_model does not read")
    if len(model.classes_) == 2:
        return "binomial"
    if scheme == "ovr" or model.solver == "liblinear" or kind_of(model).startswith("celer."):
        raise InputError("the classes were fitted one against the rest, which is several problems and not one")
    return "multinomial"


def _logistic_mixing(model: Any) -> float:
    """`penalty` overrules l1_ratio, for as long as scikit-learn has it."""
    penalty = getattr(model, "penalty", "deprecated")
    if penalty in ("deprecated", "elasticnet"):
        return float(np.ravel(chosen(model, "l1_ratio"))[0] or 0.0)
    return 1.0 if penalty == "l1" else 0.0


def _class_weights(model: Any, coded: Data, stated: Problem) -> Any:
    from sklearn.utils.class_weight import compute_class_weight

    weighted = "sample_weight" in inspect.signature(compute_class_weight).parameters  # Since 1.7.
    arguments = {"sample_weight": np.array(stated.weights)} if weighted else {}
    return compute_class_weight(model.class_weight, classes=model.classes_, y=model.classes_[coded.y], **arguments)


def _one_value(name: str, values: Any) -> float:
    distinct = np.unique(values)
    if len(distinct) > 1:
        raise InputError(f"{name} differs between responses, and a Problem has one penalty for all")
    return float(distinct[0])


_LASSOS = ("Lasso", "LassoCV", "ElasticNet", "ElasticNetCV", "MultiTaskLasso", "MultiTaskLassoCV")
_SKLEARN_ONLY = ("MultiTaskElasticNet", "MultiTaskElasticNetCV", "LassoLars", "LassoLarsCV", "LassoLarsIC")
READERS: dict[str, Reader] = {
    **{f"sklearn.{name}": least_squares for name in (*_LASSOS, *_SKLEARN_ONLY, "LinearRegression")},
    **{f"sklearn.{name}": ridge for name in ("Ridge", "RidgeCV")},
    **{f"sklearn.{name}Regressor": glm for name in ("Poisson", "Gamma", "Tweedie")},
    **{f"sklearn.{name}": logistic for name in ("LogisticRegression", "LogisticRegressionCV")},
    **{f"celer.{name}": least_squares for name in _LASSOS},
    "celer.LogisticRegression": logistic,
}
