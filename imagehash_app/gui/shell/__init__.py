"""One small controller a feature: each joins widgets and menus to the shared state."""
