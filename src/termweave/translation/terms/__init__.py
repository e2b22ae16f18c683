"""Putting a term into a draft in the form that its sentence needs."""
