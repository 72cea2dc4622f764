"""Backups in the File menu, and the offer of one in place of a damaged library."""
