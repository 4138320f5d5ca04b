"""The lead: an agent that makes decisions for you, which you can overrule."""
