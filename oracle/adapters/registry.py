"""Which adapters there are, and whether their libraries are installed."""

import shutil
import subprocess
from dataclasses import dataclass, replace
from importlib import metadata
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from oracle.core.errors import InputError

if TYPE_CHECKING:
    from oracle.solvers.contract import Solver

GROUP = "enet_oracle.adapters"


@dataclass(frozen=True)
class Adapter:
    name: str
    factory: str  # module:function, which takes `defaults` and returns a Solver.
    distribution: str
    summary: str
    install: str

    def version(self) -> str | None:
        """That of the library, or None if it is not installed."""
        try:
            return metadata.version(self.distribution)
        except metadata.PackageNotFoundError:
            return None

    def load(self, defaults: bool) -> "Solver":
        from oracle.solvers.contract import Solver

        version = self.version()
        if version is None:
            raise InputError(f"{self.distribution} is not installed. To get it: {self.install}")
        try:
            solver = resolve_name(self.factory)(defaults)
        except (ImportError, AttributeError) as error:
            raise InputError(f"the {self.name} adapter cannot load {self.distribution} {version}: {error}") from error
        if not isinstance(solver, Solver):
            raise InputError(f"{self.factory} returned {solver!r:.60}, but an adapter must return an oracle.Solver")
        return replace(solver, name=solver.name or self.name, version=solver.version or version)


class RAdapter(Adapter):
    def version(self) -> str | None:
        if not shutil.which("Rscript"):
            return None
        code = f'stopifnot(system.file(package = "jsonlite") != ""); cat(format(packageVersion("{self.name}")))'
        asked = subprocess.run(["Rscript", "--default-packages=utils", "-e", code], capture_output=True, text=True)
        return None if asked.returncode else asked.stdout.split()[-1]


class OwnAdapter(Adapter):
    def version(self) -> str | None:
        return super().version() or ""  # Under --python our code is at hand, though it is not installed.


def _built_in(name: str, distribution: str, summary: str, install: str = "", kind: type[Adapter] = Adapter) -> Adapter:
    factory = f"oracle.adapters.for_{name.replace('-', '_')}:solver"
    return kind(name, factory, distribution, summary, install or f"pip install {distribution}")


BUILT_IN = (
    _built_in("sklearn", "scikit-learn", "ElasticNet, MultiTaskElasticNet"),
    _built_in("sklearn-lars", "scikit-learn", "LassoLars"),
    _built_in("sklearn-saga", "scikit-learn", "LogisticRegression with saga"),
    _built_in("sklearn-liblinear", "scikit-learn", "LogisticRegression with liblinear"),
    _built_in("sklearn-glm", "scikit-learn", "Poisson, Gamma and TweedieRegressor"),
    _built_in("skglm", "skglm", "GeneralizedLinearEstimator, Cox, multi-task"),
    _built_in("celer", "celer", "ElasticNet, LogisticRegression, multi-task"),
    _built_in("glum", "glum", "GeneralizedLinearRegressor"),
    _built_in("statsmodels", "statsmodels", "fit_regularized of OLS, WLS, GLM, PHReg"),
    _built_in("adelie", "adelie", "grpnet", "pip install adelie in another environment, then use --python"),
    _built_in("glmstar", "glmstar", "GaussNet and its siblings, GLMNet"),
    _built_in(
        "glmnet", "R's glmnet", "glmnet in R", """Rscript -e 'install.packages(c("glmnet", "jsonlite"))'""", RAdapter
    ),
    _built_in("cvxpy", "cvxpy", "the objective, stated for Clarabel"),
    _built_in("reference", "enet-oracle", "our readable solver", kind=OwnAdapter),
    _built_in("oracle", "enet-oracle", "our fast solver", kind=OwnAdapter),
)


def adapters() -> dict[str, Adapter]:
    """Another package cannot take over a built-in name."""
    found = {adapter.name: adapter for adapter in BUILT_IN}
    for point in metadata.entry_points(group=GROUP):
        owner = point.dist.name if point.dist else point.module
        factory = f"{point.module}:{point.attr}"
        found.setdefault(point.name, Adapter(point.name, factory, owner, factory, f"pip install {owner}"))
    return found


def find(name: str) -> Adapter:
    known = adapters()
    if name not in known:
        raise InputError(f"there is no adapter named {name!r:.60}: choose from {', '.join(known)}")
    return known[name]
