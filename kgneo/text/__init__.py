"""Folding, segmentation, name matching and word vectors, for Chinese and English."""
