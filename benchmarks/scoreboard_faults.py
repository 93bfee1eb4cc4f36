"""The faults that a stand-alone snippet confirms, and which results of the scoreboard each one explains."""

import re
from dataclasses import dataclass
from pathlib import Path

from oracle.properties.records import Result

SNIPPETS = Path(__file__).parents[1] / "docs" / "examples" / "faults"


@dataclass(frozen=True)
class Fault:
    snippet: str  # It uses only the library, and exits with 0 if the fault is there.
    solvers: str  # Their names on the scoreboard.
    pattern: str  # Searched for in "id status cause: message".
    documented: bool = False  # Whether the library's own documentation owns up to it.

    @property
    def description(self) -> str:
        return (SNIPPETS / self.snippet).read_text().partition("\n")[0].strip('#" ')

    def explains(self, solver: str, result: Result) -> bool:
        text = f"{result.id} {result.status} {result.cause}: {result.message}"
        return solver in self.solvers.split() and re.search(self.pattern, text, re.DOTALL) is not None


DUPLICATES = r"^form/\w+/duplicates"
GROUPED_LIMITS = r"^\S+(mgaussian\S+bounds|bounds\S+grouped)"
SPARSE_CONSTANT = r"^\S+csc\S+constant"
MULTINOMIAL_LIMIT = r"^\S+multinomial\S+unpenalised\S+(bounds|non-negative)"
GAMMA = r"^\S+/gamma/\S+no-intercept unconverged"
HANG = r"^\S+large-offset error time-out"
BOUNDED_GRID = "lambda_max ignores the bounds"

# A result counts towards the first fault that explains it.
FAULTS = (
    Fault("sklearn_duplicate_entries.py", "sklearn old-sklearn", DUPLICATES),
    Fault("sklearn_old_grid_weights.py", "old-sklearn", r"^grid/\S+weights"),
    Fault("sklearn_old_zero_column.py", "old-sklearn", r"^warm-start/\S+(zero-column|constant-columns)"),
    Fault("sklearn_lars_positive.py", "sklearn-lars", r"^\S+non-negative", documented=True),
    Fault("sklearn_lars_ties.py", "sklearn-lars", r"^\S+(duplicate-columns|tiny-\d)"),
    Fault("sklearn_saga_units.py", "sklearn-saga", r"^(law-scale-x|\S+mixed-units)", documented=True),
    Fault("sklearn_saga_intercept.py", "sklearn-saga", r"^\S+ \w+ intercept-frozen|^path/.*allowed \S+\s+at intercept"),
    Fault("sklearn_saga_weights.py", "sklearn-saga", r"^\S+weights\S* unconverged"),
    Fault("skglm_breslow_ignored.py", "skglm", r"^\S+/cox/(?!\S+efron)\S+ (fail|unconverged)"),
    Fault("skglm_weighted_newton.py", "skglm", "unable to broadcast"),
    Fault("skglm_float32.py", "skglm", r"^\S+float32\S+ error"),
    Fault("skglm_sparse_weights.py", "skglm", "setattr.*WeightedQuadratic"),
    Fault("skglm_multi_task_intercept.py", "skglm", r"^\S+/mgaussian/\S+huge-lambda"),
    Fault("skglm_grid.py", "skglm", r"^grid/\S+ fail"),
    Fault("skglm_zero_column.py", "skglm", r"^warm-start/\S+zero-column"),
    Fault("skglm_drift.py", "skglm", r"^path/gaussian/\S+ fail"),
    Fault("celer_multi_task.py", "celer", "_validate_data"),
    Fault("celer_float32.py", "celer", "^form/binomial/float32.*dtype mismatch"),
    Fault("celer_sparse_weights.py", "celer", r"^\S+/(csc|csr|unsorted|explicit-zeros)\S+weights"),
    Fault("celer_warm_start.py", "celer", r"^warm-start/\S+(zero-column|constant-columns|non-negative)"),
    Fault("glum_old_grid.py", "old-glum", r"^grid/\S+(offset|factors|unpenalised|standardize|mixed)"),
    Fault("glum_grid_bounds.py", "glum old-glum", BOUNDED_GRID),
    Fault("glum_grid_null_model.py", "glum", r"^grid/\S+(offset|unpenalised)"),
    Fault("glum_zero_column.py", "glum old-glum", r"^warm-start/\S+zero-column"),
    Fault("glum_small_columns.py", "glum old-glum", r"^\S+(shrunk|mixed-units)\S+standardize"),
    Fault("statsmodels_efron_ignored.py", "statsmodels", r"^\S+efron"),
    Fault("statsmodels_ridge_scale.py", "statsmodels", r"^\S+/(gamma|tweedie)/\S+ridge"),
    Fault("statsmodels_wide_ridge.py", "statsmodels", r"^\S+/gaussian/((square|wide)\+ridge|\S+ridge\S+one-row)"),
    Fault("statsmodels_ridge_tolerance.py", "statsmodels", r"^law-scale-x/\S+shrunk\S+ridge"),
    Fault("statsmodels_zero_weights.py", "statsmodels", r"^\S*zero-weight\S* unconverged"),
    Fault("statsmodels_large_counts.py", "statsmodels", "BracketError"),
    Fault("statsmodels_frozen_zero.py", "statsmodels", r" fail .*(frozen-coordinate|coef\[\d+\] = 0 the loss)"),
    Fault("adelie_duplicate_entries.py", "adelie", DUPLICATES),
    Fault("adelie_constant_response.py", "adelie", r"^\S+constant-response"),
    Fault("adelie_ridge_box.py", "adelie", r"^\S+/mgaussian/\S+ridge\S+(bounds|non-negative)"),
    Fault("glmstar_unsorted_entries.py", "glmstar", r"^form/\w+/(duplicates|unsorted)"),
    Fault("glmstar_constant_column.py", "glmstar", r"NAs in V\(mu\)"),
    Fault("glmstar_grouped_limits.py", "glmstar", GROUPED_LIMITS),
    Fault("glmstar_sparse_constant.py", "glmstar", SPARSE_CONSTANT),
    Fault("glmstar_multinomial_limit.py", "glmstar", MULTINOMIAL_LIMIT),
    Fault("glmstar_gamma_oscillates.py", "glmstar", GAMMA),
    Fault("glmstar_offset_hang.py", "glmstar", HANG),
    Fault("glmstar_grid_limits.py", "glmstar", BOUNDED_GRID),
    Fault("glmnet_efron_diverges.R", "glmnet", r"^\S+efron"),
    Fault("glmnet_grouped_limits.R", "glmnet", GROUPED_LIMITS),
    Fault("glmnet_sparse_constant.R", "glmnet", SPARSE_CONSTANT),
    Fault("glmnet_multinomial_limit.R", "glmnet", f"{MULTINOMIAL_LIMIT}|dimnames"),
    Fault("glmnet_object_unpenalised.R", "glmnet", r"^\S+(gamma|tweedie|probit)\S+unpenalised"),
    Fault("glmnet_gamma_oscillates.R", "glmnet", GAMMA),
    Fault("glmnet_offset_hang.R", "glmnet", HANG),
    Fault("glmnet_grid_limits.R", "glmnet", BOUNDED_GRID),
)
