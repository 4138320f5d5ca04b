"""The assistant's shipped use: applications, their quota, job portals and daily reports."""
