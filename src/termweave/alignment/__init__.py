"""From attention to word links, and from links to phrase pairs."""
