"""The closed loop for any domain, with no arm or camera: in a world of the user's, or
in a symbolic one.
"""
