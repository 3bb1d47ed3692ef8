"""Proposers: what turns an instruction into a goal and a plan."""
