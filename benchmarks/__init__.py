"""One command for each published figure. Run as `python -m benchmarks.NAME DATA`."""
