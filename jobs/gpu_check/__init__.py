"""The check of the CUDA back end on real hardware."""
