"""The tray, which gathers images from several searches. No other feature uses it."""
