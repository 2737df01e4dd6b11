"""The peer of `gd-regression predict MODEL TABLE -o OUTPUT`: what an analyst would write."""

import pickle
import sys
from pathlib import Path

import pandas as pd

model, frame = pickle.loads(Path(sys.argv[1]).read_bytes()), pd.read_csv(sys.argv[2])
frame.assign(predicted_y=model.predict(frame[model.feature_names_in_])).to_csv(sys.argv[3], index=False)
