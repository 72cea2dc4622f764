"""Acting on the chosen images, in grid and viewer: favourite, stars, hide, share and trash."""
