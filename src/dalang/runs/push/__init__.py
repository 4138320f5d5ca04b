"""Web Push: questions and failures reach a browser that is closed."""
