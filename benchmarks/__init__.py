"""Studies of accuracy and of speed. Each module runs as `python -m benchmarks.NAME`."""
