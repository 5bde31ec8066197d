"""Runs a comparison on an orchestrator over REST, and draws each algorithm's mean MSD over seeds.

Usage: PEERGRAD_TOKEN=... python3 compare.py http://127.0.0.1:8080 msd.pdf
It needs requests, pandas and matplotlib, and an orchestrator with four nodes.
For one on another machine, give its https:// address, and its certificate.pem in REQUESTS_CA_BUNDLE.
"""
import io
import os
import sys
import time
from urllib.parse import urlsplit

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import requests

url, figure_path = sys.argv[1:]
address = urlsplit(url)
if address.scheme == "http" and address.hostname not in ("localhost", "127.0.0.1", "::1"):
    sys.exit("Use https:// for another machine, or the token would cross the network in the clear.")
experiment = {
    "iterations": 300,
    "topology": {"kind": "ring", "agents": 4},
    "cost": {"kind": "least-squares"},
    "data": {"kind": "linear-model", "dimension": 5},
    "algorithms": [{"name": name, "stepSize": 0.02} for name in ("dgd", "exact-diffusion")],
    "sweep": {"seed": [1, 2, 3]},
}


def call(method, path, **more):
    headers = {"Authorization": f"Bearer {os.environ['PEERGRAD_TOKEN']}"}
    answer = requests.request(method, f"{url}/api/{path}", headers=headers, timeout=60, **more)
    if not answer.ok:
        sys.exit(answer.json()["detail"])
    return answer


state = call("POST", "experiments", json=experiment).json()
while state["status"] in ("queued", "running"):
    time.sleep(0.5)
    state = call("GET", f"experiments/{state['id']}").json()
if state["status"] != "completed":
    sys.exit(f"The experiment ended as {state['status']}: {state.get('detail', '')}")

csv = call("GET", f"experiments/{state['id']}/reports/msd", params={"format": "csv"})
rows = pd.read_csv(io.BytesIO(csv.content))
# The mean is taken before the logarithm.
decibels = 10 * np.log10(rows.pivot_table(index="iteration", columns="label", values="msd"))
print(decibels.iloc[-1].to_string())
decibels.plot(xlabel="Iteration", ylabel="MSD (dB)", figsize=(3.5, 2.6))
plt.savefig(figure_path, bbox_inches="tight")
