"""Opening libraries, and their folders: the sidebar's tree, rescans, and what is left out. Other
features are handed ``LibraryController.add_folders``."""
