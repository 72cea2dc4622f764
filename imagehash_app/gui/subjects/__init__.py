"""The subject index: offering it, getting its model, and filling it in the background."""
