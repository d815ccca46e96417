"""Time adelie's path: python regression_adelie.py FOLDER. It runs in adelie's own environment, which has NumPy 1."""

import sys
import time
from pathlib import Path

import adelie
import numpy as np

folder = Path(sys.argv[1])
job = dict(np.load(folder / "job.npz"))
X, times = np.asfortranarray(job["X"]), []
options = {"groups": job["firsts"], "lmda_path": job["alphas"], "tol": float(job["tolerance"]), "max_iters": 10**7}
while len(times) < 2 or sum(times) < 0.5:
    start = time.process_time()
    state = adelie.grpnet(X, adelie.glm.gaussian(job["y"]), **options, early_exit=False, progress_bar=False)
    times.append(time.process_time() - start)
np.savez(folder / "answer.npz", seconds=min(times), coef=np.column_stack([state.intercepts, state.betas.toarray()]))
