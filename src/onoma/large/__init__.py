"""The large model: a downloaded language model with onoma's adapter merged in, run in int8 on the CPU."""
