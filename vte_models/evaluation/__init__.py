"""Measures readers against labelled reports, and fits the papers' baselines."""
