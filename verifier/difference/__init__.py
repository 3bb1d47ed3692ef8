"""Whether two problems, or two domains, mean the same: `planproof diff`."""
