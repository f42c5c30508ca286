"""Side-by-side speed measurements. Start them with `bench/run`; add a row in `rows.py`."""
