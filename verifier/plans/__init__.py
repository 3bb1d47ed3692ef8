"""Read a plan in any form: a list, JSON, Markdown, a planner's log or a model's reply.

Start at reader.py.
"""
