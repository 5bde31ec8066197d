"""One agent's SGD on a network with one hidden layer. Arguments: images.npy, labels.npy, hidden, batch, iterations."""
import sys
import time

import numpy as np

images, labels = np.load(sys.argv[1]), np.load(sys.argv[2])
images = images.reshape(len(images), -1)
hidden, batch, iterations = map(int, sys.argv[3:])
inputs, classes, step = images.shape[1], labels.max() + 1, 0.05
random = np.random.default_rng(1)
w1 = random.standard_normal((inputs, hidden)) * np.sqrt(2 / inputs)
w2 = random.standard_normal((hidden, classes)) * np.sqrt(2 / hidden)
b1, b2, each = np.zeros(hidden), np.zeros(classes), np.arange(batch)

began = time.perf_counter()
for _ in range(iterations):
    rows = random.integers(len(images), size=batch)
    x = images[rows] / 255
    h = np.maximum(x @ w1 + b1, 0)
    z = h @ w2 + b2
    p = np.exp(z - z.max(axis=1, keepdims=True))
    p /= p.sum(axis=1, keepdims=True)
    p[each, labels[rows]] -= 1
    p *= step / batch
    back = (p @ w2.T) * (h > 0)
    w2 -= h.T @ p
    b2 -= p.sum(axis=0)
    w1 -= x.T @ back
    b1 -= back.sum(axis=0)
print((time.perf_counter() - began) / iterations)
