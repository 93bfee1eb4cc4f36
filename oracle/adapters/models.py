"""Judge a fitted estimator on the problem that its own settings state."""

import inspect
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from oracle.adapters import models_glum, models_skglm, models_sklearn
from oracle.adapters.models_reading import Data, Reader, Reading, kind_of
from oracle.core.errors import InputError
from oracle.judge import Verdict, check

READERS: dict[str, Reader] = models_sklearn.READERS | models_skglm.READERS | models_glum.READERS

# The settings that the readers translate, and those that steer only the search for the optimum or for lambda.
# Any other must be at its default: it may change the objective in a way that a Problem cannot state.
TRANSLATED = """alpha C l1_ratio penalty fit_intercept intercept_scaling class_weight multi_class positive weights power
    link family datafit method P1 P2 scale_predictors lower_bounds upper_bounds refit alpha_search alpha_per_target"""
HARMLESS = """solver tol gradient_tol step_size_tol eps max_iter max_inner_iter max_epochs p0 prune ws_strategy
    selection random_state precompute hessian_approx dual warm_start start_params fit_path copy_X check_input
    force_all_finite verbose n_jobs cv scoring criterion noise_variance gcv_mode store_cv_results store_cv_values alphas
    n_alphas max_n_alphas min_alpha min_alpha_ratio Cs l1_ratios use_legacy_attributes robust expected_information
    drop_first categorical_format cat_missing_method cat_missing_name interaction_separator"""
KNOWN = frozenset(TRANSLATED.split() + HARMLESS.split())


def check_model(
    model: Any,
    X: Any,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    *,
    offset: ArrayLike | None = None,
    tol: float = 1e-8,
) -> Verdict:
    """The verdict on a scikit-learn, skglm, celer or glum estimator. Pass the data that `fit` was given.

    A cross-validated model is judged at the penalty that it chose. A setting that no Problem states is an InputError.
    """
    verdict = check(*read_model(model, X, y, sample_weight, offset=offset), tol=tol)
    if not verdict and hasattr(X, "columns") and _fitted_names(model) is None:
        note = "The model kept no column names, so the columns of X were taken in the order given"
        return replace(verdict, reason=f"{verdict.reason}. {note}")
    return verdict


def read_model(
    model: Any, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None, *, offset: ArrayLike | None = None
) -> Reading:
    """(problem, coef, intercept), as `check`, `diagnose` and `assert_optimal` take them."""
    reader, name = _reader_for(model), type(model).__name__
    if getattr(model, "coef_", None) is None:
        raise InputError(f"this {name} has not been fitted")
    for setting, parameter in inspect.signature(type(model)).parameters.items():
        if setting not in KNOWN and not np.array_equal(getattr(model, setting), parameter.default):
            raise InputError(f"{name}'s {setting} is set, and no Problem can express what that does")
    for argument, value in {"sample_weight": sample_weight, "offset": offset}.items():
        if value is not None and argument not in inspect.signature(model.fit).parameters:
            raise InputError(f"{argument} is given, but {name}.fit takes none")
    return reader(model, Data(_in_fitted_order(X, _fitted_names(model)), y, sample_weight, offset))


def _reader_for(model: Any) -> Reader:
    kind = kind_of(model)
    if kind in READERS:
        return READERS[kind]
    if isinstance(model, type):
        hint = "pass a fitted instance, not the class"
    elif hasattr(model, "steps"):
        hint = "pass its last step, and X as the earlier steps transform it"
    elif hasattr(model, "best_estimator_"):
        hint = "pass its best_estimator_"
    elif any(f"{base.__module__.partition('.')[0]}.{base.__name__}" in READERS for base in type(model).__mro__):
        hint = "a subclass may fit another objective. State the Problem, and use oracle.check"
    else:
        hint = f"it reads {', '.join(READERS)}"
    raise InputError(f"check_model cannot read a {kind}: {hint}")


def _fitted_names(model: Any) -> list[str] | None:
    """The columns of the frame that the model was fitted on, if it kept them."""
    if kind_of(model).startswith("glum."):
        return None if model.feature_names_[0] == "_col_0" else [str(name) for name in model.feature_names_]
    names = getattr(model, "feature_names_in_", None)
    return list(names) if names is not None and isinstance(names[0], str) else None


def _in_fitted_order(X: Any, fitted: list[str] | None) -> Any:
    if fitted is None or not hasattr(X, "columns"):
        return X
    given = {str(name): name for name in X.columns}
    if missing := [name for name in fitted if name not in given]:
        raise InputError(f"the model has a coefficient for {missing[0]!r}, but X has no such column")
    if len(X.columns) != len(fitted):
        raise InputError(f"X has {len(X.columns)} columns, but the model was fitted on {len(fitted)}")
    return X if list(given) == fitted else X[[given[name] for name in fitted]]
