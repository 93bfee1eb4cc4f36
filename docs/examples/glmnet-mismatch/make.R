# Writes the data and glmnet's fits for docs/glmnet-mismatch.md. Run it in this folder, then make.py.
library(glmnet)

set.seed(1)
n <- 60
age <- round(rnorm(n, 50, 12))
bmi <- round(20 + 0.1 * age + rnorm(n, 0, 3), 1)
waist <- round(3 * bmi + rnorm(n, 12, 2), 1)
dose <- round(runif(n), 2)
noise <- round(rnorm(n), 2)
y <- round(80 + 0.4 * age + 0.9 * bmi - 12 * dose + rnorm(n, 0, 5), 1)
x <- cbind(age, bmi, waist, dose, noise)
write.csv(data.frame(x, y), "data.csv")

tight <- list(thresh = 1e-14)
fit <- glmnet(x, y, alpha = 0.5, lambda = 0.5, control = tight)
write.csv(as.matrix(coef(fit)), "glmnet.csv")
write.csv(round(as.matrix(coef(fit)), 3), "glmnet-rounded.csv")

path <- glmnet(x, y, alpha = 0.5, nlambda = 8)
write.csv(rbind(lambda = path$lambda, as.matrix(coef(path))), "glmnet-path.csv")

matched <- glmnet(x, y, alpha = 0.102081961, lambda = 2.44901252, standardize = FALSE, control = tight)
write.csv(as.matrix(coef(matched)), "glmnet-matched.csv")
