"""Two ways to write a pipeline's result: its spans, and its entities. The third is in `masking`."""
