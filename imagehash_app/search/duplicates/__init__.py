"""Finds the same picture twice: ``bands`` picks close pairs, ``sameness`` compares their pixels,
and ``groups`` gathers the pairs."""
