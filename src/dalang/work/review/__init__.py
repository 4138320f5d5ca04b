"""Line comments on a task's changes, and what each reviewer has seen of them."""
