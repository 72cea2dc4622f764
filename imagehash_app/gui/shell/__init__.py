"""The frame around the features: the workspace, the status bar, and the View, Preferences and Help
commands. Only the main window uses it."""
