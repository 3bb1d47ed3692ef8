"""From a reading to demands on one scene, and from those to a goal.

Start at binding.py.
"""
