"""Model checks and symbolic checks side by side, and cases to set them on."""
