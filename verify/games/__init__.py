"""For each game: its spec, solvers, wording and pictures. Its referee is in the kernel."""
