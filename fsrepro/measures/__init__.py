"""Numerical building blocks: arrays or encoded tables in, arrays out."""
