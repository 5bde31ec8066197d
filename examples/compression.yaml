# The same error for far fewer bytes. Compression costs Aug-DGM few iterations, and it still reaches w°.
name: compression
iterations: 800
topology: { kind: ring, agents: 8 }
cost: { kind: least-squares }
data: { kind: linear-model, dimension: 200 }
batch: full
target: { curve: msd, below: 1.0e-6 }
algorithms:
  - { name: aug-dgm, label: doubles, stepSize: 0.03 }
  - { name: aug-dgm, label: float32, stepSize: 0.03, compress: { kind: float32 } }
  - { name: aug-dgm, label: 4 bits, stepSize: 0.03, compress: { kind: quantize, bits: 4 } }
  - name: aug-dgm
    label: top 10%
    stepSize: 0.03
    compress: { kind: top-k, fraction: 0.1, consensusStep: 0.3 }
  - name: aug-dgm
    label: 4 bits, every 4th
    stepSize: 0.03
    localSteps: 4
    compress: { kind: quantize, bits: 4 }
