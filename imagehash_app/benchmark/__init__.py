"""The papers’ data sets, protocols and reports."""
