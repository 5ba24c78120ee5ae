"""Folding, words, vectors and messages, in Chinese and English."""
