"""The peer of `gd-regression fit TABLE --no-pictures`: what an analyst would write."""

import json
import sys

import pandas as pd
from sklearn.linear_model import LinearRegression

frame = pd.read_csv(sys.argv[1])
model = LinearRegression().fit(frame[["x0"]], frame["y"])
fit = {"intercept": model.intercept_, "coefficients": {"x0": model.coef_[0]}}
print(json.dumps({"closed_form": fit | {"r_squared": model.score(frame[["x0"]], frame["y"])}}))
