"""The papers' experiments: ``inputs`` loads data sets, a ``runner.Plan`` runs one of the
``protocols`` on them, and ``reports`` prints and writes the results."""
