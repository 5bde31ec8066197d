# A network with one hidden layer on unlike shares of Fashion-MNIST (Xiao, Rasul and Vollgraf, 2017).
#
# Put the four .gz files of the data set beside this file. On Debian or Ubuntu:
#
#   sudo apt install dataset-fashion-mnist
#   cp /usr/share/datasets/fashion-mnist/*.gz examples/fashion-mnist/
#
# Elsewhere, download them from https://github.com/zalandoresearch/fashion-mnist. Leave them packed.
name: fashion-mnist
iterations: 5000
batch: 32
topology: { kind: ring, agents: 8 }
cost: { kind: mlp, hidden: [100] }
data:
  kind: file
  path: train-images-idx3-ubyte.gz
  labels: train-labels-idx1-ubyte.gz
  test: { path: t10k-images-idx3-ubyte.gz, labels: t10k-labels-idx1-ubyte.gz }
  split: { dirichlet: 0.1 }
algorithms:
  - { name: diffusion, stepSize: 0.05 }
  - { name: exact-diffusion, stepSize: 0.05 }
  - { name: non-cooperative, stepSize: 0.05 }
