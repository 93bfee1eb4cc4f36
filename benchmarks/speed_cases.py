"""The problems that benchmarks/speed.py times."""

import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import datasets

import oracle

SIGNALS = 20  # Columns on which a simulated response depends.
RESPONSES = 4
PATH_POINTS = 100


@dataclass(frozen=True)
class Case:
    family: str
    data: str | tuple[int, int]  # A data set that scikit-learn ships, or the shape of a simulated one.
    ratio: float  # lambda / lambda_max, or its smallest value on a path.
    alpha: float = 1.0
    correlation: float = 0.0  # Between neighbouring columns; it decays geometrically unless it is `shared` by all.
    shared: bool = False
    density: float = 1.0
    path: bool = False
    intercept: bool = True
    grouped: bool = False

    @property
    def name(self) -> str:
        parts = [
            "grouped" * self.grouped,
            self.family,
            "path" * self.path,
            self.data if isinstance(self.data, str) else "{}x{}".format(*self.data),
            f"sparse {self.density:.1%}" * (self.density < 1),
            f"{'all ' * self.shared}rho={self.correlation}" * (self.correlation > 0),
            f"alpha={self.alpha}" * (self.alpha < 1),
            "no intercept" * (not self.intercept),
            f"at {self.ratio}",
        ]
        return " ".join(filter(None, parts))

    def arguments(self, seed: int) -> dict[str, Any]:
        """Everything for a Problem but lam. X is stored by columns, which is what every peer prefers."""
        if isinstance(self.data, str):
            X, y = getattr(datasets, f"load_{self.data}")(return_X_y=True)
            X = X[:, X.std(axis=0) > 0]
            X = np.asfortranarray((X - X.mean(axis=0)) / X.std(axis=0))
        else:
            rng = np.random.default_rng([seed, zlib.crc32(self.name.encode())])
            X = self._design(rng, *self.data)
            y = self._response(rng, X)
        options = {"alpha": self.alpha, "family": self.family, "intercept": self.intercept}
        return {"X": X, "y": y.astype(float), "grouped": self.grouped} | options

    def lambdas(self, problem: oracle.Problem) -> Any:
        ratios = np.geomspace(1, self.ratio, PATH_POINTS) if self.path else np.array([self.ratio])
        return oracle.lambda_max(problem) * ratios

    def _design(self, rng: np.random.Generator, n: int, p: int) -> Any:
        if self.density < 1:
            count = int(n * p * self.density)
            places = rng.integers(n, size=count, dtype=np.int32), rng.integers(p, size=count, dtype=np.int32)
            return sparse.csc_matrix((rng.exponential(size=count), places), shape=(n, p))
        X = rng.standard_normal((p, n))
        if self.shared:
            return np.sqrt(1 - self.correlation) * X.T + np.sqrt(self.correlation) * rng.standard_normal((n, 1))
        for j in range(1, p):
            X[j] = self.correlation * X[j - 1] + np.sqrt(1 - self.correlation**2) * X[j]
        return X.T

    def _response(self, rng: np.random.Generator, X: Any) -> Any:
        n, p = X.shape
        signals = min(p // 2, SIGNALS if self.density == 1 else 10 * SIGNALS)
        coef = np.zeros((p, RESPONSES))
        coef[rng.choice(p, signals, replace=False)] = rng.standard_normal((signals, RESPONSES))
        etas = X @ coef
        etas = np.clip((etas - etas.mean(axis=0)) / etas.std(axis=0), -4, 4)
        eta = etas[:, 0]
        responses = {
            "gaussian": eta + rng.normal(1, 0.5, n),
            "binomial": 2 * eta + rng.logistic(size=n) > 0,
            "poisson": rng.poisson(np.exp(0.7 * eta + 0.5)),
            "gamma": rng.gamma(3, np.exp(0.5 * eta)),
            "tweedie": rng.gamma(2 * rng.poisson(np.exp(0.5 * eta))),
            "probit": eta + rng.standard_normal(n) > 0,
            "multinomial": np.argmax(1.5 * etas + rng.gumbel(size=etas.shape), axis=1),
            "mgaussian": etas + rng.normal(1, 0.5, etas.shape),
            "cox": np.column_stack([rng.exponential(np.exp(-eta)), rng.random(n) < 0.7]),
        }
        return responses[self.family]


CASES = (
    Case("gaussian", (50, 10), 0.05),
    Case("gaussian", "diabetes", 0.01),
    Case("gaussian", "digits", 0.01, alpha=0.5),
    Case("gaussian", (200, 50), 0.02, alpha=0.5, correlation=0.5),
    Case("gaussian", (500, 200), 0.005, correlation=0.99),
    Case("gaussian", (1000, 1000), 0.001, correlation=0.95, shared=True),
    Case("gaussian", (10_000, 100), 0.005, alpha=0.5, correlation=0.9),
    Case("gaussian", (100_000, 100), 0.01),
    Case("gaussian", (100, 5000), 0.05),
    Case("gaussian", (500, 5000), 0.02, alpha=0.5, correlation=0.5),
    Case("gaussian", (200, 5000), 0.05, alpha=0.05, correlation=0.9),
    Case("gaussian", (1000, 10_000), 0.05, correlation=0.5),
    Case("gaussian", (2000, 10_000), 0.05, density=0.01),
    Case("gaussian", (20_000, 50_000), 0.02, alpha=0.5, density=0.001),
    Case("gaussian", (100_000, 10_000), 0.01, density=0.01),
    Case("binomial", (50, 10), 0.1),
    Case("binomial", "breast_cancer", 0.01),
    Case("binomial", (5000, 200), 0.01, alpha=0.5, correlation=0.9),
    Case("binomial", (200, 5000), 0.1, intercept=False),
    Case("binomial", (20_000, 500), 0.02, correlation=0.5),
    Case("binomial", (5000, 20_000), 0.1, density=0.003),
    Case("poisson", (100, 10), 0.05),
    Case("poisson", (5000, 100), 0.01, correlation=0.9),
    Case("poisson", (200, 2000), 0.1, alpha=0.5, correlation=0.5),
    Case("poisson", (5000, 5000), 0.05, density=0.005),
    Case("gaussian", (50, 10), 0.001, correlation=0.5, path=True),
    Case("binomial", (100, 10), 0.001, alpha=0.5, path=True),
    Case("gaussian", "diabetes", 0.001, path=True),
    Case("gaussian", (1000, 100), 0.001, correlation=0.5, path=True),
    Case("gaussian", (20_000, 200), 0.001, alpha=0.5, path=True),
    Case("gaussian", (100, 2000), 0.01, path=True),
    Case("gaussian", (200, 2000), 0.01, alpha=0.5, correlation=0.9, path=True),
    Case("gaussian", (2000, 5000), 0.05, density=0.01, path=True),
    Case("binomial", (1000, 100), 0.001, correlation=0.5, path=True),
    Case("binomial", (100, 2000), 0.01, alpha=0.5, path=True),
    Case("poisson", (1000, 50), 0.001, correlation=0.9, path=True),
    Case("gamma", (2000, 100), 0.02, correlation=0.5),
    Case("tweedie", (2000, 100), 0.02, alpha=0.5, correlation=0.5),
    Case("probit", (200, 2000), 0.1),
    Case("multinomial", "wine", 0.01),
    Case("multinomial", "digits", 0.02, alpha=0.5),
    Case("multinomial", (1000, 100), 0.05, correlation=0.5, grouped=True),
    Case("multinomial", (500, 50), 0.01, correlation=0.5, path=True),
    Case("mgaussian", (1000, 100), 0.02, correlation=0.9, grouped=True),
    Case("mgaussian", (200, 2000), 0.1, alpha=0.5, correlation=0.5, grouped=True),
    Case("mgaussian", (500, 50), 0.001, correlation=0.5, grouped=True, path=True),
    Case("cox", (2000, 100), 0.02, correlation=0.5),
    Case("cox", (200, 2000), 0.2, alpha=0.5),
    Case("cox", (500, 50), 0.01, correlation=0.5, path=True),
)
