"""The benchmark: Cenote beside its peers, on the same data in one run. `./dev bench --help` says how to use it."""
