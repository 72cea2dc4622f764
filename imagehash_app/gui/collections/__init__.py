"""Collections: their rows in the sidebar, their commands, and drops. No other feature uses it."""
