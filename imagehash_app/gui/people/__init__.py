"""The People page: groups of faces, and naming and correcting them."""
