"""The code of ops/bench. docs/benchmarks.md describes the method."""
