"""The text that was read in pictures: on tiles, and in the viewer."""
