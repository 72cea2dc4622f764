"""Setting labels, their sources, and the review of suggestions. No other feature uses it."""
