"""Radiology report text in, PE and DVT labels out."""
