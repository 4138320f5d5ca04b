"""Seeing what other machines run, and steering those that have granted it."""
