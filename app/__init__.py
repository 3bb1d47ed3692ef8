"""Check robot plans from vision-language models before an arm runs them."""
