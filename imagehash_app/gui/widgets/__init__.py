"""Widgets and painting helpers that several features use. They know no feature."""
