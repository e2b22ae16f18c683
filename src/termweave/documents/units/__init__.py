"""A file as units, which can be added, replaced and removed while the others keep their bytes."""
