"""A Telegram bot: the inbox as buttons, and an operator run for each private chat."""
