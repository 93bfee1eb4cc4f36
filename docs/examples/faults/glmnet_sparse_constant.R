# A constant column in a sparse x can go undetected, and then ruins the grid.
library(glmnet)
x <- cbind(1:6, c(2, 1, 4, 3, 7, 4), 0.3)
y <- c(1, 3, 2, 6, 5, 9)
tops <- c(glmnet(x, y)$lambda[1], glmnet(Matrix::Matrix(x, sparse = TRUE), y)$lambda[1])
cat("dense and sparse:", tops, "\n")
stopifnot(is.finite(tops[1]), !is.finite(tops[2]))
