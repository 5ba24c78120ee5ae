"""Chinese and English: folding, segmentation, name matching, word vectors, sentences and messages."""
