"""Several machines, and servers reached over SSH."""
