"""Plans that move things as a person would, for packs with goal templates.

Start at planner.py.
"""
