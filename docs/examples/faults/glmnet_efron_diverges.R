# With Efron's rule for ties, a Cox fit can run far from the optimum, with or without a warning.
library(glmnet)
x <- cbind(1:6, c(2, 1, 4, 3, 7, 4))
y <- survival::Surv(c(3, 3, 2, 3, 3, 2), rep(1, 6))
b <- as.vector(coef(glmnet(x, y, family = "cox", cox.ties = "efron", lambda = 0.1)))
loss <- function(b) -survival::coxph(y ~ offset(x %*% b), ties = "efron")$loglik / 6
cat("loss at its answer:", loss(b), "and at zero:", loss(c(0, 0)), "\n")
stopifnot(loss(b) > 10 * loss(c(0, 0)))
