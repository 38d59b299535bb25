"""Real servers on loopback, for tests, benchmarks and `make up`. Not part of the wheel."""
