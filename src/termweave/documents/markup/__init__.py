"""Element trees with source positions, and the segments in them."""
