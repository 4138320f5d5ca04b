"""What a run needs from a person, however it asked: one inbox, answerable from anywhere."""
