"""Findings in words, a module for each kind of finding. No sentence says more than, or other than, its figure."""
