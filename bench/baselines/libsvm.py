"""Reads a LIBSVM file and fits a logistic model by L-BFGS. Arguments: the file, l2. Prints the seconds after its imports."""
import sys
import time

import numpy as np
from scipy import optimize, sparse, special
from sklearn.datasets import load_svmlight_file

began = time.perf_counter()
rows, labels = load_svmlight_file(sys.argv[1])
rows = sparse.hstack([rows, np.ones((len(labels), 1))], format="csr")
l2 = float(sys.argv[2])


def cost(w):
    margins = labels * (rows @ w)
    slopes = -labels * special.expit(-margins) / len(labels)
    return np.logaddexp(0, -margins).mean() + l2 * (w @ w) / 2, rows.T @ slopes + l2 * w


optimize.minimize(cost, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B", options={"ftol": 0, "gtol": 1e-9})
print(time.perf_counter() - began)
