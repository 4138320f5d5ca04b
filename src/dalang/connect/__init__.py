"""Outside services: GitHub, webhooks, Telegram and Prometheus."""
