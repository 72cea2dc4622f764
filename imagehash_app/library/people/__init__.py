"""People: the faces that the pass finds, grouped, and named by the user.

The user's answers are the only truth. ``grouping`` derives the groups from them and from the
vectors, so an edit is a change of answers, and its undo is the opposite change.
"""
