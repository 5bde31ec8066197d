apiVersion: v2
name: peergrad
description: A testbed for decentralized optimization and online learning on a real network
type: application
version: 0.2.0
appVersion: 0.2.0
