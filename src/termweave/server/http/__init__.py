"""What all requests pass through."""
