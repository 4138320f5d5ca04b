"""The process in a run's pane that owns an ACP agent's standard streams.

It tells the server what happens by hook calls and a transcript, as the other CLIs do, so the run
outlives the server.
"""
