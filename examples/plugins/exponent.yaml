# The same error for a tenth of the bytes. Needs --plugin examples/plugins/exponent.js.
name: exponent
iterations: 400
topology: { kind: ring, agents: 4 }
cost: { kind: least-squares }
data: { kind: linear-model, dimension: 100 }
batch: full
target: { curve: msd, below: 1.0e-6 }
algorithms:
  - { name: aug-dgm, label: doubles, stepSize: 0.05 }
  - { name: aug-dgm, label: exponent, stepSize: 0.05, compress: { kind: exponent, bits: 2 } }
