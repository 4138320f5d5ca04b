"""What a CLI needs inside Dalang's sandbox to reach its model through a cloud's account."""
