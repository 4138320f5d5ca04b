"""One reader for each kind of file. Each gives rows, and knows nothing of the project."""
