"""The families. A new single-response family is one small file, named in FAMILIES."""

from oracle.core.families.base import Loss
from oracle.core.families.binomial import Binomial
from oracle.core.families.cox import Cox
from oracle.core.families.gamma import Gamma
from oracle.core.families.gaussian import Gaussian
from oracle.core.families.mgaussian import MultiGaussian
from oracle.core.families.multinomial import Multinomial
from oracle.core.families.poisson import Poisson
from oracle.core.families.probit import Probit
from oracle.core.families.tweedie import Tweedie

_LOSSES: tuple[type[Loss], ...] = (Gaussian, Binomial, Poisson, Gamma, Tweedie, Probit, Multinomial, MultiGaussian, Cox)
FAMILIES = {loss.name: loss for loss in _LOSSES}
