"""Cut a frame into objects, with masks that the depth agrees with."""
