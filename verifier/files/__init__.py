"""Reading and writing files, for every part of planproof."""
