"""Find a pack's plain shapes by fitting them to the depth.

It needs no model weights.
"""
