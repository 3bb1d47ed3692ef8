"""Where replies come from: an OpenAI-compatible server, or transformers in this process."""
