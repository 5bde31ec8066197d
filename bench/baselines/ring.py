"""The bare ring over MPI. Arguments: dimension, rounds. Prints their seconds, after a warm-up."""
import sys
import time

import numpy as np
from mpi4py import MPI

world = MPI.COMM_WORLD
dimension, rounds = map(int, sys.argv[1:])
sides = [(world.rank - 1) % world.size, (world.rank + 1) % world.size]
w = np.zeros(dimension)
model = np.full(dimension, float(world.rank))
theirs = [np.empty(dimension), np.empty(dimension)]

for count in (1000, rounds):
    world.Barrier()
    began = time.perf_counter()
    for _ in range(count):
        w -= 0.01 * (w - model)
        requests = [world.Irecv(theirs[i], side) for i, side in enumerate(sides)]
        MPI.Request.Waitall(requests + [world.Isend(w, side) for side in sides])
        w = (w + theirs[0] + theirs[1]) / 3
    seconds = world.reduce(time.perf_counter() - began, op=MPI.MAX)
if world.rank == 0:
    print(seconds)
