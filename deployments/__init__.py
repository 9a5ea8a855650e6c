"""Unattended runs: schedules, work pools and services."""
