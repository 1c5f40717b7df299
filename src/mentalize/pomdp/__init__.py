"""The POMDP world: any finite model, its filter and solvers, and the maze."""
