"""The page that shows the grid's current image at full size. No other feature uses it."""
