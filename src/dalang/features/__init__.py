"""The features. Each folder exports one `Feature` from its `feature` module."""
