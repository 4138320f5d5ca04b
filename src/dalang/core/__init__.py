"""Storage, events, errors, settings and actors: what every feature stands on."""
