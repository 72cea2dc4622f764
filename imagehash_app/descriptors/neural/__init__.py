"""Descriptors that run a pretrained network, and the files that those need."""
