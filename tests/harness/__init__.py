"""What the tests and the benchmarks share. Each module has one job; the conftest files make fixtures of them."""
