"""Files that the real R and glmnet write, for every family, pass under glmnet's convention."""

import subprocess

import pytest
from file_commands import run

pytestmark = pytest.mark.slow

SCRIPT = """
library(glmnet)
set.seed(2)
n <- 80
x <- cbind("dose (mg)" = rnorm(n, 5, 2), age = rnorm(n, 50, 10), "2nd" = rnorm(n))
eta <- drop(scale(x) %*% c(0.7, -0.5, 0))
d <- data.frame(x, y = eta + rnorm(n), z = rnorm(n) - eta, w = runif(n, 0.5, 2), o = rnorm(n) / 5,
  sick = ifelse(runif(n) < plogis(eta), "yes", "no"), count = rpois(n, exp(eta)), size = rgamma(n, 2, exp(-eta)),
  grade = as.character(cut(eta + rnorm(n), c(-9, -0.5, 0.5, 9), c("low", "mid range", "high"))),
  time = ceiling(5 * rexp(n, exp(eta))), status = rbinom(n, 1, 0.8), site = sample(c("a", "b"), n, TRUE),
  check.names = FALSE)
write.csv(d, "d.csv")
write.csv2(d, "d2.csv")
write.table(d, "d.txt")
fit <- function(y, ..., lambda = c(0.1, 0.02), X = x) {
  glmnet(X, y, alpha = 0.6, lambda = lambda, ..., control = list(thresh = 1e-16, epsnr = 1e-14))
}
save <- function(f, name) write.csv(as.matrix(coef(f)), paste0(name, ".csv"))
gaussian <- fit(d$y, weights = d$w, offset = d$o, penalty.factor = c(1, 2, 0))
save(gaussian, "gaussian")
write.csv2(as.matrix(coef(gaussian, s = c(0.1, 0.02))), "csv2.csv")
write.table(as.matrix(coef(gaussian)), "table.csv")
capture.output(coef(fit(d$y, X = unname(x), intercept = FALSE)), file = "printed.csv")
write.csv(t(as.matrix(coef(gaussian))), "transposed.csv")
save(fit(d$y, X = unname(x), intercept = FALSE), "unnamed")
save(fit(d$y, X = as.matrix(data.frame(x)), lower.limits = 0), "mangled")
save(fit(d$y, lambda = NULL), "grid")
save(fit(d$sick, family = "binomial"), "binomial")
save(fit(d$sick == "yes", family = binomial("probit")), "probit")
save(fit(d$count, family = "poisson", offset = d$o), "poisson")
save(fit(d$size, family = Gamma("log")), "gamma")
save(fit(stratifySurv(survival::Surv(d$time, d$status), d$site), family = "cox", cox.ties = "breslow"), "cox")
classes <- coef(fit(d$grade, family = "multinomial"))
write.csv(lapply(classes, as.matrix), "multinomial.csv")
write.csv(as.matrix(do.call(cbind, classes)), "bound.csv")
responses <- coef(fit(cbind(y = d$y, z = d$z), family = "mgaussian", standardize.response = TRUE))
write.csv(lapply(responses, as.matrix), "mgaussian.csv")
"""
PATH = "--lam 0.1,0.02"
GAUSSIAN = "--weights w --offset o --penalty-factor 1,2,0"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("r")
    (folder / "write.R").write_text(SCRIPT)
    subprocess.run(["Rscript", "write.R"], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize(
    "options",
    [
        f"d.csv --coef gaussian.csv table.csv transposed.csv {PATH} {GAUSSIAN}",
        f"d2.csv --coef csv2.csv {GAUSSIAN}",
        f"d.txt --coef unnamed.csv printed.csv {PATH} --no-intercept",
        f"d.csv --coef mangled.csv {PATH} --lower 0",
        "d.csv --coef grid.csv",
        f"d.csv --coef binomial.csv {PATH} --family binomial --response sick",
        f"d.csv --coef probit.csv {PATH} --family probit --response sick",
        f"d.csv --coef poisson.csv {PATH} --family poisson --response count --offset o",
        f"d.csv --coef gamma.csv {PATH} --family gamma --response size",
        f"d.csv --coef cox.csv {PATH} --family cox --response time,status --strata site",
        f"d.csv --coef multinomial.csv bound.csv {PATH} --family multinomial --response grade",
        f"d.csv --coef mgaussian.csv {PATH} --family mgaussian --response y,z --standardize-response",
    ],
)
def test_what_glmnet_writes_passes(folder, monkeypatch, options):
    monkeypatch.chdir(folder)
    outcome = run(f"check {options} --predictors 'dose (mg),age,2nd' --alpha 0.6 --convention glmnet")
    assert outcome.code == 0, outcome.out + outcome.err
