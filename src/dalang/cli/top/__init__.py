"""`dalang top`: the control room in a terminal."""
