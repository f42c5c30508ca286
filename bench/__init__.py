"""Speed measurements. Start them with `bench/run`; add a row in `rows.py` or `service.py`."""
