"""Scripts that run inside a run, under `python -I -S`. They import nothing of Dalang's."""
