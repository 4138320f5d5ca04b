"""What decides or starts work unasked: the lead, the radar, cron and best of N."""
