"""`plait serve`: a folder of flows, for callers with accounts. Start at `service.py`."""
