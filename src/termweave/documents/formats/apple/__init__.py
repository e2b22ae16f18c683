"""Apple's strings files, plural dictionaries and string catalogues."""
