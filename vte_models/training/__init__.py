"""Fitting the network: data, augmentation, encoder selection, and the trial against the rules."""
