"""Named problems that cover every family and option, for comparing the reference and the witnesses."""

import pytest

COMMON = [
    "basic",
    "correlated+mixed+weights+offset+standardize+bounds",
    "wide+mixed+no-intercept+zero-weights+factors",
    "basic+ridge+bounds-exclude-zero+offset+no-intercept",
    "basic+unpenalised+non-negative+weights",
    "constant-columns+mixed+standardize+non-positive",
    "tall+zero-lambda",
]
OWN = {
    "gaussian": [],
    "binomial": ["basic+proportions"],
    "poisson": ["basic+fractional-counts"],
    "gamma": [],
    "tweedie": ["basic+low-power+offset", "basic+high-power+weights"],
    "probit": ["basic+proportions"],
    "multinomial": ["basic+grouped+offset", "basic+grouped+mixed+bounds", "basic+grouped+bounds-exclude-zero"],
    "mgaussian": ["basic+response-scale+mixed+bounds+offset", "basic+ungrouped+response-scale+bounds-exclude-zero"],
    "cox": ["basic+efron+zero-weights", "basic+strata+offset", "basic+efron+strata+start-stop+weights"],
}
CASES = [(family, name) for family, own in OWN.items() for name in COMMON + own]
every_case = pytest.mark.parametrize(("family", "name"), CASES)
every_family = pytest.mark.parametrize("family", OWN)
