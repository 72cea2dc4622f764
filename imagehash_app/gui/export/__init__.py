"""Copying files, and writing lists and contact sheets. Others may call ``ExportController``."""
