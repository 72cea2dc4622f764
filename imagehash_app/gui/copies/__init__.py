"""The Copies mode of a search. No other feature uses it."""
