"""Write scikit-learn's fit for docs/glmnet-mismatch.md. Run it in this folder, after make.R."""

import pandas as pd
from sklearn.linear_model import ElasticNet

X = pd.read_csv("data.csv", index_col=0)
y = X.pop("y")
model = ElasticNet(alpha=0.5, l1_ratio=0.5, tol=1e-12, max_iter=100_000).fit(X, y)
pd.Series([model.intercept_, *model.coef_], index=["intercept", *X.columns]).to_csv("sklearn.csv")
