"""Finds the same picture twice, and shots of one scene.

``bands`` picks close pairs, ``likeness`` looks at their thumbnails, ``verdict`` judges their files,
and ``groups`` gathers the pairs. ``prediction``, ``residual`` and ``fit`` are the verdict's steps.
"""
