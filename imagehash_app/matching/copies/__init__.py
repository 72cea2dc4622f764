"""Finds the original of an edited picture: ``shortlist`` picks candidates by their fingerprints,
``alignment`` lays each over the query, and ``changes`` names the edits."""
