from contextlib import nullcontext as accounted_to  # noqa: F401
