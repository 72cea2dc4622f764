"""The steps of finding duplicates: shortlist by vectors, verify by pixels, choose keepers."""
