"""The code of ops/faults; docs/faults.md gives the method."""
