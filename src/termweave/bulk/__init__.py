"""Long jobs: translations are kept in a store, which a cluster can fill and an interrupted job can take up again."""
