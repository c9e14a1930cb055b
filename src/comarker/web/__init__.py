"""The local app: pages and an HTTP API over the same jobs as the command line."""

import os

# NumPy and SciPy each bring an OpenBLAS, which reads this when it loads. Their idle threads otherwise spin
# against each other, and on a busy computer a rescoring takes up to three times as long. No result changes.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
