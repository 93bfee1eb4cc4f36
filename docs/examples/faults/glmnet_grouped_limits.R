# A grouped penalty with limits that are not 0 is not minimised.
library(glmnet)
x <- cbind(1:6, c(2, 1, 4, 3, 7, 4))
y <- cbind(c(1, 3, 2, 6, 5, 9), c(2, 1, 0, 1, -1, 0))
fit <- glmnet(x, y, family = "mgaussian", lambda = 2, lower.limits = -0.1, upper.limits = 0.1, standardize = FALSE,
              control = list(thresh = 1e-20))
b <- sapply(fit$beta, as.vector)
objective <- function(b) sum(scale(y - x %*% b, scale = FALSE)^2) / 12 + 2 * sum(sqrt(rowSums(matrix(b, 2)^2)))
best <- optim(b, function(b) objective(matrix(b, 2)), method = "L-BFGS-B", lower = -0.1, upper = 0.1)
cat("its objective:", objective(b), "and a lower one within the limits:", best$value, "\n")
stopifnot(best$value < objective(b) - 1e-5)
