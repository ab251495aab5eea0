"""Find the failed calls that were never made good, and what the answer rests on them."""
