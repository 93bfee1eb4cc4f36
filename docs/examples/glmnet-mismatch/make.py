"""Write scikit-learn's fits for docs/glmnet-mismatch.md. Run it in this folder, after make.R."""

import pandas as pd
from sklearn.linear_model import ElasticNet

X = pd.read_csv("data.csv", index_col=0)
y = X.pop("y")
tight = {"tol": 1e-12, "max_iter": 100_000}

model = ElasticNet(alpha=0.5, l1_ratio=0.5, **tight).fit(X, y)
pd.Series([model.intercept_, *model.coef_], index=["intercept", *X.columns]).to_csv("sklearn.csv")

scale = X.std(ddof=0)
model = ElasticNet(alpha=0.278421848, l1_ratio=0.897918039, **tight).fit(X / scale, y)
pd.Series([model.intercept_, *model.coef_ / scale], index=["intercept", *X.columns]).to_csv("sklearn-matched.csv")
