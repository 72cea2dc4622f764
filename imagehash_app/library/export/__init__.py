"""What leaves a library: copies of files, lists of images, and codes."""
