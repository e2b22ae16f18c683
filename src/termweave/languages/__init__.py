"""All that termweave knows of particular languages."""
