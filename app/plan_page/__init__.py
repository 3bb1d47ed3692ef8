"""One self-contained page about a plan: its verdict, what each step changes, and the causal links."""

from planproof.plan_page.page import write_plan_page

__all__ = ["write_plan_page"]
