"""What the loop observes and acts in.

The interface is in environment.py, and choice.py opens one.
"""
