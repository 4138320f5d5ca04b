"""`dalang demo`: a sample repository and a scripted agent, on the real machinery."""
